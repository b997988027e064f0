//! The Rust SDK as a server under test: its one tool hands its params to a sampling API.
//!
//! Usage: `server direct|input-required [PORT]`

#![allow(deprecated)] // 2026-07-28 deprecates sampling.

use std::{env, error::Error, sync::Arc};

use axum::serve::ListenerExt;
use rmcp::{
    ErrorData, Peer, RoleServer, ServerHandler, ServiceExt,
    model::*,
    service::RequestContext,
    transport::{
        StreamableHttpService, stdio, streamable_http_server::session::local::LocalSessionManager,
    },
};
use serde_json::{from_value, json};

#[derive(Clone, Copy)]
enum Server {
    Direct,
    InputRequired,
}

impl Server {
    async fn sample(
        self,
        arguments: Option<JsonObject>,
        response: Option<CreateMessageResult>,
        peer: Peer<RoleServer>,
    ) -> Result<CallToolResponse, Box<dyn Error>> {
        let params = arguments.and_then(|mut all| all.remove("params"));
        let params = from_value(params.unwrap_or_default())?;
        let result = match (self, response) {
            (Self::Direct, _) => peer.create_message(params).await?,
            (Self::InputRequired, Some(response)) => response,
            (Self::InputRequired, None) => {
                let request = InputRequest::CreateMessage(CreateMessageRequest::new(params));
                let requests = InputRequests::from([("sample".into(), request)]);
                return Ok(InputRequiredResult::new(Some(requests), None).into());
            }
        };
        let text = ContentBlock::text(serde_json::to_string(&result)?);
        Ok(CallToolResult::success(vec![text]).into())
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("rust", "3.17.1"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let schema = json!({"type": "object", "properties": {"params": {"type": "object"}}});
        let tool = Tool::new("conformance_sample", "Samples.", object(schema));
        Ok(ListToolsResult::with_all_items(vec![tool]))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // The SDK leaves input responses as raw JSON. One that does not decode is a protocol error.
        let response = call.input_responses.and_then(|mut r| r.remove("sample"));
        let response = response.map(from_value).transpose();
        let response = response.map_err(|e| ErrorData::invalid_params(e.to_string(), None))?;
        let outcome = self.sample(call.arguments, response, context.peer).await;
        Ok(outcome.unwrap_or_else(|error| {
            CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into()
        }))
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let server = match env::args().nth(1).as_deref() {
        Some("direct") => Server::Direct,
        Some("input-required") => Server::InputRequired,
        _ => return Err("usage: server direct|input-required [PORT]".into()),
    };
    if let Some(port) = env::args().nth(2) {
        let sessions = Arc::new(LocalSessionManager::default());
        let service = StreamableHttpService::new(move || Ok(server), sessions, Default::default());
        let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{port}")).await?;
        // Nagle's algorithm would hold each event of a stream back for 40 ms.
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await?;
    } else {
        server.serve(stdio()).await?.waiting().await?;
    }
    Ok(())
}
