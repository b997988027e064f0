//! The Rust SDK as a client under test: it calls the tool `next` until that says `done`,
//! and passes each sampling request on to the kit's model.

#![allow(deprecated)] // 2026-07-28 deprecates sampling.

use std::{env, error::Error, process};

use rmcp::{
    ClientHandler, ErrorData, RoleClient,
    model::*,
    service::{ClientLifecycleMode, ClientServiceExt, RequestContext},
    transport::{StreamableHttpClientTransport, TokioChildProcess},
};
use serde::Deserialize;
use serde_json::json;

const EXIT_UNSUPPORTED: i32 = 77;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Kit {
    url: Option<String>,
    #[serde(default)]
    command: Vec<String>,
    capabilities: ClientCapabilities,
    model: String,
    max_calls: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Reply {
    Result(Box<CreateMessageResult>),
    Error(ErrorData),
}

struct Sampler {
    config: ClientConfig,
    http: reqwest::Client,
    model: String,
}

impl ClientHandler for Sampler {
    fn get_info(&self) -> ClientConfig {
        self.config.clone()
    }

    async fn create_message(
        &self,
        mut params: CreateMessageRequestParams,
        context: RequestContext<RoleClient>,
    ) -> Result<CreateMessageResult, ErrorData> {
        // The SDK moves a request's `_meta` to the context.
        if !context.meta.is_empty() {
            params.meta = Some(context.meta);
        }
        let post = self.http.post(&self.model).json(&params);
        let reply = async { post.send().await?.json().await };
        match context.ct.run_until_cancelled(reply).await {
            Some(Ok(Reply::Result(result))) => Ok(*result),
            Some(Ok(Reply::Error(error))) => Err(error),
            Some(Err(error)) => Err(ErrorData::internal_error(format!("{error:?}"), None)),
            None => Err(ErrorData::internal_error("cancelled", None)),
        }
    }
}

async fn run(handler: impl ClientHandler, kit: Kit) -> Result<(), Box<dyn Error>> {
    let revision = handler.get_info().protocol_version;
    let lifecycle = if revision < ProtocolVersion::NO_INITIALIZE {
        ClientLifecycleMode::Initialize
    } else {
        ClientLifecycleMode::Discover {
            preferred_versions: vec![revision],
        }
    };
    let client = if let Some(url) = kit.url {
        let transport = StreamableHttpClientTransport::from_uri(url);
        handler.serve_with_lifecycle(transport, lifecycle).await?
    } else {
        let mut command = tokio::process::Command::new(&kit.command[0]);
        command.args(&kit.command[1..]);
        let transport = TokioChildProcess::new(command)?;
        handler.serve_with_lifecycle(transport, lifecycle).await?
    };

    let mut arguments = json!({});
    for _ in 0..kit.max_calls {
        let call = CallToolRequestParams::new("next").with_arguments(object(arguments));
        arguments = match client.call_tool(call).await {
            Ok(result) => match result.content.first() {
                Some(ContentBlock::Text(block)) if block.text == "done" => break,
                _ => json!({}),
            },
            Err(error) => json!({"error": error.to_string()}),
        };
    }
    client.cancel().await?;
    Ok(())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let kit: Kit = serde_json::from_str(&env::var("MCP_CONFORMANCE_CONTEXT")?)?;
    if kit.capabilities.extra.contains_key("tasks") {
        process::exit(EXIT_UNSUPPORTED);
    }
    let revision = serde_json::from_value(env::var("MCP_CONFORMANCE_PROTOCOL_VERSION")?.into())?;
    let info = Implementation::new("rust", "3.17.1");
    let config = ClientConfig::new(kit.capabilities.clone(), info).with_protocol_version(revision);
    if kit.capabilities.sampling.is_none() {
        return run(config, kit).await;
    }
    let sampler = Sampler {
        config,
        http: reqwest::Client::new(),
        model: kit.model.clone(),
    };
    run(sampler, kit).await
}
