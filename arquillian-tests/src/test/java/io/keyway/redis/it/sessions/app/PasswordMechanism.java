package io.keyway.redis.it.sessions.app;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.security.enterprise.AuthenticationStatus;
import jakarta.security.enterprise.authentication.mechanism.http.AutoApplySession;
import jakarta.security.enterprise.authentication.mechanism.http.HttpAuthenticationMechanism;
import jakarta.security.enterprise.authentication.mechanism.http.HttpMessageContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Set;

/** A Jakarta Security login from the parameter "user", which the session then keeps. */
@ApplicationScoped
@AutoApplySession
public class PasswordMechanism implements HttpAuthenticationMechanism {
  @Override
  public AuthenticationStatus validateRequest(
      HttpServletRequest request, HttpServletResponse response, HttpMessageContext context) {
    String user = request.getParameter("user");
    if (user != null) {
      return context.notifyContainerAboutLogin(user, Set.of("member"));
    }
    return context.isProtected() ? context.responseUnauthorized() : context.doNothing();
  }
}
