package io.keyway.redis.it.jobs;

import jakarta.annotation.Priority;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.core.SecurityContext;
import java.lang.reflect.Proxy;
import java.security.Principal;
import java.util.Set;

/** Lists its classes, which turns off the scanning for providers. */
@ApplicationPath("/")
public class JobsApplication extends jakarta.ws.rs.core.Application {
  @Override
  public Set<Class<?>> getClasses() {
    return Set.of(LimitedResource.class, ControlResource.class, HeaderAuthentication.class);
  }

  /** Takes the caller's name from the header {@code User}. */
  @Priority(Priorities.AUTHENTICATION)
  public static class HeaderAuthentication implements ContainerRequestFilter {
    @Override
    public void filter(ContainerRequestContext request) {
      String user = request.getHeaderString("User");
      if (user != null) {
        Principal principal = () -> user;
        request.setSecurityContext(
            (SecurityContext)
                Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {SecurityContext.class},
                    (_, method, _) ->
                        method.getName().equals("getUserPrincipal") ? principal : null));
      }
    }
  }
}
