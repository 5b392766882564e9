package io.keyway.redis.test;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** A server that accepts connections, and the action that stops it. */
record TestServer(String url, Runnable stopAction) {
  static final String HOST = "127.0.0.1";

  static int findFreePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A password of its own ensures that a server which took the port first is never flushed. */
  static String buildUrl(int port, String password) {
    return "redis://:" + password + "@" + HOST + ":" + port;
  }
}
