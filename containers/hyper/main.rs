// The echo application of the http-stream and http2 drivers. A second argument asks for HTTP/2.
use http_body_util::BodyExt;
use hyper::server::conn::{http1, http2};
use hyper::{body::Incoming, service::service_fn, Method, Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};

fn hex(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

async fn echo(request: Request<Incoming>) -> hyper::http::Result<Response<String>> {
    let (head, body) = request.into_parts();
    let response = Response::builder();
    if head.method == Method::CONNECT {
        return response.status(501).body(String::new());
    }
    let Ok(body) = body.collect().await.map(|whole| whole.to_bytes()) else {
        return response.status(400).body(String::new());
    };
    let fields = head.headers.iter().map(|(name, value)| hex(name) + "=" + &hex(value));
    let wants_content = head.method == Method::GET && head.uri.path() == "/content";
    let content = "\0".repeat(if wants_content { 20000 } else { 0 });
    // HTTP/2 has no request line, and hyper joins the scheme, authority and path.
    let target = match head.uri.path_and_query() {
        Some(path) if head.version == hyper::Version::HTTP_2 => path.to_string(),
        _ => head.uri.to_string(),
    };
    response
        .header("Content-Length", content.len())
        .header("Echo-Method", hex(head.method.as_str()))
        .header("Echo-Target", hex(target))
        .header("Echo-Length", body.len())
        .header("Echo-Body", hex(&body[..body.len().min(1024)]))
        .header("Echo-Fields", fields.collect::<Vec<_>>().join(","))
        .body(content)
}

fn main() -> std::io::Result<()> {
    let address = format!("127.0.0.1:{}", std::env::args().nth(1).expect("a port"));
    tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
        let listener = tokio::net::TcpListener::bind(address).await?;
        loop {
            let connection = TokioIo::new(listener.accept().await?.0);
            if std::env::args().len() > 2 {
                let server = http2::Builder::new(TokioExecutor::new());
                tokio::spawn(server.serve_connection(connection, service_fn(echo)));
            } else {
                tokio::spawn(http1::Builder::new().serve_connection(connection, service_fn(echo)));
            }
        }
    })
}
