// The echo application of the http-stream and http2 drivers, below servlets and contexts.
// A second argument asks for HTTP/2.
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.http2.server.HTTP2CServerConnectionFactory;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.util.Callback;

public class EchoServer extends Handler.Abstract {
    static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(StandardCharsets.ISO_8859_1));
    }

    @Override
    public boolean handle(Request request, Response response, Callback done) throws Exception {
        int size = "/content".equals(request.getHttpURI().getPathQuery()) ? 20000 : 0;
        response.getHeaders().put("Content-Length", size);
        if (request.getMethod().equals("CONNECT")) {
            response.setStatus(501);
        } else {
            byte[] body = Content.Source.asInputStream(request).readAllBytes();
            var fields = new StringJoiner(",");
            for (var field : request.getHeaders())
                fields.add(hex(field.getName()) + "=" + hex(field.getValue()));
            // Jetty keeps no raw target, and reads the path as UTF-8.
            byte[] target = request.getHttpURI().getPathQuery().getBytes(StandardCharsets.UTF_8);
            response.getHeaders()
                .put("Echo-Method", hex(request.getMethod()))
                .put("Echo-Target", HexFormat.of().formatHex(target))
                .put("Echo-Length", body.length)
                .put("Echo-Body", HexFormat.of().formatHex(body, 0, Math.min(body.length, 1024)))
                .put("Echo-Fields", fields.toString());
        }
        response.write(true, ByteBuffer.allocate(size), done);
        return true;
    }

    public static void main(String[] arguments) throws Exception {
        var settings = new HttpConfiguration();
        // An echo is over twice the size of the request's head.
        settings.setMaxResponseHeaderSize(1 << 16);
        // By default, valid paths that would confuse a router are refused, such as //a and /a%2Fb.
        settings.setUriCompliance(UriCompliance.from(UriCompliance.AMBIGUOUS_VIOLATIONS));
        var server = new Server();
        var connector = new ServerConnector(server, arguments.length > 1
            ? new HTTP2CServerConnectionFactory(settings) : new HttpConnectionFactory(settings));
        connector.setHost("127.0.0.1");
        connector.setPort(Integer.parseInt(arguments[0]));
        server.addConnector(connector);
        server.setHandler(new EchoServer());
        server.start();
        System.out.println("listening");
    }
}
