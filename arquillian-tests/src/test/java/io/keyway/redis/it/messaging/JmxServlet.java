package io.keyway.redis.it.messaging;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** An operator's JMX console: {@code /jmx/Bean/member}, or {@code /jmx/Bean/count}. */
@WebServlet("/jmx/*")
public class JmxServlet extends HttpServlet {
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    String bean = request.getPathInfo().split("/", -1)[1];
    String member = request.getPathInfo().split("/", -1)[2];
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    try {
      Set<ObjectName> names =
          server.queryNames(new ObjectName("io.keyway.redis:*,type=*Consumer,name=" + bean), null);
      ObjectName name = names.stream().findAny().orElse(null);
      Object result =
          switch (member) {
            case "count" -> names.size();
            case "pause", "resume" -> server.invoke(name, member, null, null);
            case "replayDeadLetters" ->
                server.invoke(name, member, new Object[] {100L}, new String[] {"long"});
            case "replayDeadLetter", "discardDeadLetter" ->
                server.invoke(
                    name,
                    member,
                    new Object[] {request.getParameter("id")},
                    new String[] {"java.lang.String"});
            case "listDeadLetters" -> describeDeadLetters(server, name);
            default -> server.getAttribute(name, member);
          };
      response.getWriter().print(result);
    } catch (JMException e) {
      throw new ServletException(e);
    }
  }

  /** Returns a line for each letter: its id, deliveries and reason. */
  private static String describeDeadLetters(MBeanServer server, ObjectName name)
      throws JMException {
    String[] signature = {"java.lang.String", "int"};
    Object letters = server.invoke(name, "listDeadLetters", new Object[] {"", 10}, signature);
    return Stream.of((CompositeData[]) letters)
        .map(each -> each.get("id") + " " + each.get("deliveries") + " " + each.get("reason"))
        .collect(Collectors.joining("\n"));
  }
}
