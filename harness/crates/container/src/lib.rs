//! Amazon's DynamoDB Local, in a container that ends with the run.

use std::process::Child;
use std::time::{Duration, Instant};
use std::{env, thread};

use testcontainers::core::IntoContainerPort;
use testcontainers::runners::SyncRunner;
use testcontainers::{GenericImage, ImageExt};

use base::error::{Context, Error, Result};
use host::{interrupt, process};

const IMAGE: &str = "amazon/dynamodb-local:3.1.0";
const ARGUMENTS: &str = "-jar DynamoDBLocal.jar -inMemory -sharedDb -disableTelemetry";
const PORT: u16 = 8000;
const START_LIMIT: Duration = Duration::from_secs(60);

pub struct Container {
    pub url: String,
    _running: testcontainers::Container<GenericImage>,
    /// Removes the container if the harness is killed before it can.
    watchdog: Child,
}

impl Container {
    /// Waits until `answers` says so of its URL.
    pub fn start(answers: fn(&str) -> bool) -> Result<Self> {
        let image = env::var("ZAE_COMPAT_DYNAMODB_IMAGE").unwrap_or_else(|_| IMAGE.to_owned());
        Self::of(&image, answers)
            .map_err(|error| error.hint("`--store embedded`, the default, needs no Docker"))
    }

    fn of(image: &str, answers: fn(&str) -> bool) -> Result<Self> {
        let (repository, tag) = image
            .rsplit_once(':')
            .filter(|(_, tag)| !tag.contains('/'))
            .unwrap_or((image, "latest"));
        let name = format!("zae-compat-{:016x}", fastrand::u64(..));
        let watchdog = process::on_exit("docker rm --force \"$1\"", &[&name])?;
        let attempt = format!("cannot start {image} in Docker");
        let request = GenericImage::new(repository, tag)
            .with_exposed_port(PORT.tcp())
            .with_container_name(name);
        let running = request
            .with_cmd(ARGUMENTS.split(' '))
            .with_env_var("DDB_LOCAL_TELEMETRY", "0")
            .start()
            .or_unchecked(&attempt)?;
        let host = running.get_host().or_unchecked(&attempt)?;
        let port = running.get_host_port_ipv4(PORT).or_unchecked(&attempt)?;
        let url = format!("http://{host}:{port}");
        let started = Instant::now();
        while !answers(&url) {
            interrupt::check()?;
            if started.elapsed() > START_LIMIT {
                let message = format!("{image} did not answer within {} s", START_LIMIT.as_secs());
                return Err(Error::unchecked(message));
            }
            thread::sleep(Duration::from_millis(200));
        }
        Ok(Self {
            url,
            _running: running,
            watchdog,
        })
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        let _ = self.watchdog.kill().and_then(|()| self.watchdog.wait());
    }
}
