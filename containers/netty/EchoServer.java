// The echo application of the http-stream and http2 drivers. A second argument asks for HTTP/2.
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.*;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.*;
import io.netty.handler.codec.http2.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

public class EchoServer extends SimpleChannelInboundHandler<FullHttpRequest> {
    boolean closing;

    static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(StandardCharsets.ISO_8859_1));
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        if (closing)
            return;
        var response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
        response.headers().set("Content-Length", 0);
        if (request.decoderResult().isFailure()) {
            response.setStatus(HttpResponseStatus.BAD_REQUEST);
        } else if (request.method().equals(HttpMethod.CONNECT)) {
            response.setStatus(HttpResponseStatus.NOT_IMPLEMENTED);
        } else {
            var fields = new StringJoiner(",");
            for (var field : request.headers())
                fields.add(hex(field.getKey()) + "=" + hex(field.getValue()));
            int length = request.content().readableBytes();
            response.headers()
                .set("Echo-Method", hex(request.method().name()))
                .set("Echo-Target", hex(request.uri()))
                .set("Echo-Length", length)
                .set("Echo-Body", ByteBufUtil.hexDump(request.content(), 0, Math.min(length, 1024)))
                .set("Echo-Fields", fields.toString());
            if (request.method().equals(HttpMethod.GET) && request.uri().equals("/content"))
                response.headers().set("Content-Length", response.content().writeZero(20000).readableBytes());
        }
        // Netty leaves closing to the application.
        closing = request.decoderResult().isFailure() || !HttpUtil.isKeepAlive(request);
        response.headers().set("Connection", closing ? "close" : "keep-alive");
        var written = context.writeAndFlush(response);
        if (closing)
            written.addListener(ChannelFutureListener.CLOSE);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // Netty turns a close into CANCEL, and leaves any other code to the application.
        if (context.channel() instanceof Http2StreamChannel)
            context.pipeline().firstContext().writeAndFlush(new DefaultHttp2ResetFrame(
                cause instanceof Http2FrameStreamException known ? known.error() : Http2Error.PROTOCOL_ERROR));
        else
            context.close();
    }

    static ChannelHandler each(java.util.function.Consumer<ChannelPipeline> setUp) {
        return new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel channel) {
                setUp.accept(channel.pipeline());
            }
        };
    }

    static void speakHttp1(ChannelPipeline connection) {
        connection.addLast(new HttpServerCodec(), new HttpObjectAggregator(1 << 24), new EchoServer());
    }

    static void speakHttp2(ChannelPipeline connection) {
        connection.addLast(
            Http2FrameCodecBuilder.forServer().build(),
            new Http2MultiplexHandler(each(stream -> stream.addLast(
                new Http2StreamFrameToHttpObjectCodec(true), new HttpObjectAggregator(1 << 24), new EchoServer()))));
    }

    public static void main(String[] arguments) throws Exception {
        new ServerBootstrap()
            .group(new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory()))
            .channel(NioServerSocketChannel.class)
            .childHandler(each(arguments.length > 1 ? EchoServer::speakHttp2 : EchoServer::speakHttp1))
            .bind("127.0.0.1", Integer.parseInt(arguments[0]))
            .sync();
        System.out.println("listening");
    }
}
