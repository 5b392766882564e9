package io.keyway.redis.benchmarks.sessions;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyway.redis.benchmarks.clients.Client;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A minimal HTTP client, so that the load generator leaves the cores to the servers. */
public final class SessionClient implements Client {
  private static final int TIMEOUT_MILLIS = 60_000;

  private final List<URI> nodes;
  private final List<Socket> sockets = new ArrayList<>();

  SessionClient(List<URI> nodes) {
    this.nodes = nodes;
  }

  /** Returns a function from a query to its response, with one cookie and the nodes in turn. */
  public UnaryOperator<String> openBrowser() {
    return new Browser(nodes.stream().map(this::connect).toList());
  }

  private Connection connect(URI node) {
    try {
      var socket = new Socket(node.getHost(), node.getPort());
      sockets.add(socket);
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(TIMEOUT_MILLIS);
      return new Connection(
          node.getPath(),
          socket.getOutputStream(),
          new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public @Nullable String get(String key) {
    throw new Unsupported();
  }

  @Override
  public List<String> getPipelined(List<String> keys) {
    throw new Unsupported();
  }

  @Override
  public void close() {
    for (Socket socket : sockets) {
      try {
        socket.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private record Connection(String path, OutputStream output, BufferedReader input) {}

  private static final class Browser implements UnaryOperator<String> {
    private final List<Connection> connections;
    private String cookieHeader = "";
    private int requestCount;

    Browser(List<Connection> connections) {
      this.connections = connections;
    }

    @Override
    public String apply(String query) {
      Connection connection = connections.get(requestCount++ % connections.size());
      String request =
          "GET "
              + connection.path()
              + "?"
              + query
              + " HTTP/1.1\r\nHost: 127.0.0.1\r\n"
              + cookieHeader
              + "\r\n";
      try {
        connection.output().write(request.getBytes(ISO_8859_1));
        return readResponse(connection.input());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private String readResponse(BufferedReader input) throws IOException {
      String status = input.readLine();
      if (status == null || !status.startsWith("HTTP/1.1 200")) {
        throw new IOException("unexpected status line: " + status);
      }
      int length = 0;
      for (String line = input.readLine();
          line != null && !line.isEmpty();
          line = input.readLine()) {
        if (line.startsWith("Content-Length: ")) {
          length = Integer.parseInt(line.substring(line.indexOf(' ') + 1));
        } else if (line.startsWith("Set-Cookie: ")) {
          cookieHeader = line.substring("Set-".length(), line.indexOf(';')) + "\r\n";
        }
      }
      var body = new StringBuilder();
      while (body.length() < length) {
        int next = input.read();
        if (next < 0) {
          throw new EOFException("the response ended before its Content-Length");
        }
        body.append((char) next);
      }
      return body.toString();
    }
  }
}
