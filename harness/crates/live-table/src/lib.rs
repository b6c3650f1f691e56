//! `--table`: reads an operator's table through the AWS SDK.

mod aws;
mod pace;
mod table;

use std::num::NonZero;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use aws_sdk_dynamodb::Client;

pub use aws::Address;
use base::error::{Context, Result};
use base::text;
use domain::table::Key;
use host::output::tell;
use inspector::{Fleet, Keeping, Survey};
use pace::Pace;
use table::{LeaveThrottling, LiveTable};

pub fn scan(
    address: &Address,
    read_rate: NonZero<u32>,
    fleet: &Fleet,
    keeping: Keeping,
) -> Result<Survey> {
    let runtime = tokio::runtime::Runtime::new().or_unchecked("cannot start the scan")?;
    runtime.block_on(async {
        let (config, place) = aws::configure(address).await?;
        tell(&format!(
            "Scanning {place}, at up to {} a second (--read-rate).",
            text::count(read_rate.get() as usize, "read unit")
        ));
        let table = Arc::new(LiveTable {
            client: Client::from_conf(config.retry_classifier(LeaveThrottling).build()),
            name: address.table.to_owned(),
            pace: Mutex::new(Pace::new(read_rate, Instant::now())),
            items_read: AtomicUsize::new(0),
        });
        tokio::spawn(table.clone().tell_progress());
        let scanned = table.scan(keeping).await;
        let mut survey = scanned.map_err(|error| error.during(format!("cannot scan {place}")))?;
        survey.origin = Some(aws::origin(address, &table.client));
        let get = async |key: &Key| table.get(key).await;
        if let Err(error) = inspector::reread::settle(get, &mut survey, fleet, keeping).await {
            tell(&format!(
                "Some findings stay uncertain, since dynamodb:GetItem failed: {error}"
            ));
        }
        Ok(survey)
    })
}
