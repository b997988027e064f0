package adapter;

import jakarta.servlet.Servlet;
import java.net.InetSocketAddress;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.ee11.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;

/** The SDK's HTTP transports are servlets, so they need a container. */
final class Http {
  static void serve(Servlet servlet, int port) throws Exception {
    var holder = new ServletHolder(servlet);
    holder.setAsyncSupported(true);
    var context = new ServletContextHandler();
    context.addServlet(holder, "/mcp");
    var jetty = new Server(new InetSocketAddress("127.0.0.1", port));
    jetty.setHandler(context);
    jetty.start();
  }
}
