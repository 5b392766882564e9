package io.keyway.redis.benchmarks.sessions;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Reads all ten attributes of the session, and responds with their total length and the prefix of
 * the first. The query is {@code create=LENGTH}, {@code read}, or {@code write=NUMBER}, which then
 * replaces the first attribute.
 */
@WebServlet("/session")
public final class AttributeServlet extends HttpServlet {
  private static final long serialVersionUID = 1L;

  /** The number of attributes. */
  public static final int ATTRIBUTE_COUNT = 10;

  private static final List<String> NAMES =
      IntStream.range(0, ATTRIBUTE_COUNT).mapToObj(i -> "attribute" + i).toList();

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    HttpSession session = request.getSession();
    String query = request.getQueryString();
    String argument = query.substring(query.indexOf('=') + 1);
    if (query.startsWith("create")) {
      NAMES.forEach(
          name -> session.setAttribute(name, createValue("0", Integer.parseInt(argument))));
    }
    int totalLength = 0;
    for (String name : NAMES) {
      totalLength += ((String) session.getAttribute(name)).length();
    }
    String first = (String) session.getAttribute(NAMES.getFirst());
    if (query.startsWith("write")) {
      session.setAttribute(NAMES.getFirst(), createValue(argument, first.length()));
    }
    response.getOutputStream().print(totalLength + " " + first.substring(0, first.indexOf('x')));
  }

  private static String createValue(String prefix, int length) {
    return prefix + "x".repeat(length - prefix.length());
  }
}
