//! A stand-in for DynamoDB, a proxy or a source of credentials, on the loopback interface.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Request {
    pub head: String,
    pub body: Value,
}

pub struct Server {
    pub address: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Request {
    pub fn is(&self, operation: &str) -> bool {
        (self.head).contains(&format!("DynamoDB_20120810.{operation}\n"))
    }

    /// None if it is not plain HTTP.
    fn read(stream: &TcpStream) -> Option<Self> {
        let mut stream = BufReader::new(stream);
        (stream.fill_buf().ok()?.first()).filter(|byte| byte.is_ascii_uppercase())?;
        let lines = stream.by_ref().lines().map_while(Result::ok);
        let lines: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let length = (lines.iter()).find_map(|line| line.strip_prefix("content-length: "));
        let body = stream.take(length.map_or(0, |length| length.parse().unwrap()));
        Some(Self {
            head: lines.join("\n") + "\n",
            body: serde_json::from_reader(body).unwrap_or_default(),
        })
    }
}

impl Server {
    /// `answer` is also given how many requests came before. A reply with `__type` is an error.
    pub fn start(answer: impl Fn(&Request, usize) -> Value + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let Some(request) = Request::read(&stream) else {
                    continue;
                };
                let mut log = log.lock().unwrap();
                let body = answer(&request, log.len());
                log.push(request);
                let status = if body["__type"].is_null() { 200 } else { 400 };
                let length = body.to_string().len();
                let head = format!("connection: close\r\ncontent-length: {length}");
                let reply = format!("HTTP/1.1 {status} \r\n{head}\r\n\r\n{body}");
                let _ = stream.write_all(reply.as_bytes());
            }
        });
        Self { address, requests }
    }

    /// A table that holds `scanned` during a scan, and `later` after it.
    pub fn table(scanned: Vec<Value>, later: Vec<Value>) -> Self {
        Self::start(move |request, _| {
            if request.is("Scan") {
                return scan_page(&scanned, request);
            }
            assert!(request.is("GetItem") && request.body["ConsistentRead"] == true);
            let key = &request.body["Key"];
            let is_wanted = |item: &&Value| item["PK"] == key["PK"] && item["SK"] == key["SK"];
            (later.iter().find(is_wanted)).map_or(json!({}), |item| json!({"Item": item}))
        })
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

/// Segment 0 has every item, in pages of 15.
pub fn scan_page(items: &[Value], request: &Request) -> Value {
    let start = request.body["ExclusiveStartKey"]["PK"]["S"].as_str();
    let start = start.map_or(0, |index| index.parse().unwrap());
    match start + 15 {
        _ if request.body["Segment"] != 0 => json!({"Items": []}),
        end if end >= items.len() => json!({"Items": items[start..]}),
        end => json!({
            "Items": items[start..end],
            "LastEvaluatedKey": {"PK": {"S": end.to_string()}},
            "ConsumedCapacity": {"CapacityUnits": 1.0},
        }),
    }
}
