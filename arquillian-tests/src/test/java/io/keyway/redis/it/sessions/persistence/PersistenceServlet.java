package io.keyway.redis.it.sessions.persistence;

import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Adds the parameter "tag" to the session's customer, or without it calls {@link ResourceBean}. */
@WebServlet("/do/persistence")
public class PersistenceServlet extends HttpServlet {
  private static final long serialVersionUID = 1L;

  @Inject private CustomerBean customerBean;
  @Inject private ResourceBean resourceBean;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String tag = request.getParameter("tag");
    Object result = tag == null ? resourceBean.incrementCount() : customerBean.addTag(tag);
    response.getWriter().print(result);
  }
}
