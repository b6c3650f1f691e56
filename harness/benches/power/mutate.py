"""Draws mechanical mutants of a wheel: `mutate.py WHEEL POOL SEED COUNT` prints them as JSON."""

import ast
import dataclasses
import fnmatch
import hashlib
import itertools
import json
import random
import re
import sys
import zipfile
from collections.abc import Iterator

# All that counts tokens, resolves config, or reads and writes the table.
MODULES = (
    "zae_limiter/bucket*.py",
    "zae_limiter/*_cache.py",
    "zae_limiter/*lease.py",
    "zae_limiter/*limiter.py",
    "zae_limiter/*repository.py",
    "zae_limiter/models.py",
    "zae_limiter/schedule.py",
    "zae_limiter/schema.py",
    "zae_limiter/version.py",
    "zae_limiter_aggregator/*.py",
    "zae_limiter_provisioner/*.py",
)

# The gate was tuned on what these seeds draw from all mutants, whichever half that is in.
TUNING_SEEDS = (1, 2, 626475, 90140)
DRAWN_BY_EACH = 200
# What the sync modules, which are generated, spell otherwise.
API_SPELLING = re.compile(r"await |async |sync_|Sync|(?<=__)a(?=enter__|exit__)")

COMPARISONS: dict[type[ast.cmpop], list[type[ast.cmpop]]] = {
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
OPERATORS: dict[type[ast.operator], type[ast.operator]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.FloorDiv,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
}


@dataclasses.dataclass
class Mutant:
    """The bytes from `start` to `end` of a module become `text`, on the same lines."""

    module: str
    function: str
    kind: str
    first_line: int
    last_line: int
    start: int
    end: int
    text: str
    # The same for a mutant of the async API and its sync twin.
    family: str


def main(wheel: str, pool: str, seed: int, count: int) -> None:
    """Give every mutant of the pool, `tuning` or `held-out`, the same chance."""
    with zipfile.ZipFile(wheel) as archive:
        names = sorted(
            {name for own in MODULES for name in fnmatch.filter(archive.namelist(), own)}
        )
        mutants = [own for name in names for own in _mutants(name, archive.read(name))]
    tuned_on = _families_for_tuning(mutants)
    pooled = [own for own in mutants if (own.family in tuned_on) == (pool == "tuning")]
    drawn = random.Random(seed).sample(pooled, count)
    sizes = {"population": len(mutants), "pool": len(pooled)}
    json.dump({**sizes, "mutants": list(map(vars, drawn))}, sys.stdout)


def _families_for_tuning(mutants: list[Mutant]) -> set[str]:
    half = {own.family for own in mutants if hashlib.sha256(own.family.encode()).digest()[0] % 2}
    samples = (random.Random(seed).sample(mutants, DRAWN_BY_EACH) for seed in TUNING_SEEDS)
    return half | {own.family for sample in samples for own in sample}


def _mutants(module: str, source: bytes) -> Iterator[Mutant]:
    starts = [0, 0, *itertools.accumulate(map(len, source.splitlines(keepends=True)))]
    for function, node in _in_functions(ast.parse(source), None):
        for kind, old, new in _changes(node):
            first, last = old.lineno, old.end_lineno or old.lineno
            breaks = "\n" * (last - first)
            code = "pass" if new is None else ast.unparse(new)
            text = f"{code}{breaks}" if new is None else f"({code}{breaks})"
            start, end = starts[first] + old.col_offset, starts[last] + (old.end_col_offset or 0)
            family = API_SPELLING.sub("", f"{module} {function}: {ast.unparse(old)} -> {code}")
            yield Mutant(module, function, kind, first, last, start, end, text, family)


def _in_functions(node: ast.AST, function: str | None) -> Iterator[tuple[str, ast.AST]]:
    """Leave out signatures, annotations, logging and the wording of messages."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        for statement in node.body:
            yield from _in_functions(statement, node.name)
    elif not _only_speaks(node):
        if function is not None:
            yield function, node
        for child in ast.iter_child_nodes(node):
            if not isinstance(node, ast.Raise) and child is not getattr(node, "annotation", None):
                yield from _in_functions(child, function)


def _only_speaks(node: ast.AST) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return ast.unparse(node.value.func).startswith(
            ("logger.", "logging.", "warnings.", "print")
        )
    return isinstance(node, ast.Assert | ast.JoinedStr)


def _changes(node: ast.AST) -> Iterator[tuple[str, ast.expr | ast.stmt, ast.expr | None]]:
    """Each is a kind, a node, and what takes its place. None drops a statement."""
    match node:
        case ast.Compare(left, [comparison], comparators):
            for other in COMPARISONS[type(comparison)]:
                yield "comparison", node, ast.Compare(left, [other()], comparators)
        case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
            yield "operator", node, ast.BinOp(left, OPERATORS[type(operator)](), right)
        case ast.Call(ast.Name("min" | "max" as name), arguments, keywords):
            opposite = ast.Name("max" if name == "min" else "min")
            yield "operator", node, ast.Call(opposite, arguments, keywords)
        case ast.Constant(bool(flag)):
            yield "constant", node, ast.Constant(not flag)
        case ast.Constant(int(number) | float(number)):
            yield "constant", node, ast.Constant(number + 1 if number < 10 else number * 2)
        case ast.BoolOp(junction, values):
            for dropped in values:
                kept = [own for own in values if own is not dropped]
                yield "condition", node, ast.BoolOp(junction, kept) if kept[1:] else kept[0]
        case ast.If(test) | ast.IfExp(test):
            yield "condition", test, ast.Constant(value=True)
        case ast.stmt() if _can_be_dropped(node):
            yield "statement", node, None


def _can_be_dropped(node: ast.stmt) -> bool:
    """Not a variable's assignment, whose loss is nearly always a NameError."""
    match node:
        case ast.Expr(ast.Call() | ast.Await()) | ast.Assign([ast.Attribute() | ast.Subscript()]):
            return True
    return isinstance(node, ast.AugAssign | ast.Raise | ast.Continue | ast.Break | ast.Delete)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
