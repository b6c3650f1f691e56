// A third of a run's CPU time is the harness's, and much of that goes to small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    zae_compat::main()
}
