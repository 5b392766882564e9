package io.keyway.redis.it.lifecycle;

import io.keyway.redis.Codec;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.serialization.SerializationCodec;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/**
 * Stores injected and looked-up objects in Redis, and uses those that another deployment stored.
 */
@WebServlet("/serial/*")
public class SerializingServlet extends HttpServlet {
  @Inject Redis redis;
  @Inject Toolkit toolkit;
  @Inject RedisConnectionFactory factory;
  @Inject SessionCounter session;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    try {
      response.getWriter().print(run(request.getPathInfo(), request.getParameter("factory")));
    } catch (NamingException | RuntimeException e) {
      e.printStackTrace(response.getWriter());
    }
  }

  @SuppressWarnings("BanJNDI") // The name comes from the test.
  private Object run(String action, String jndiName) throws NamingException {
    Codec<Object> codec = SerializationCodec.of(Object.class);
    return switch (action) {
      case "/session" -> session.countRequest();
      case "/file" -> codec.decode(codec.encode(new File("allowed")));
      case "/store" -> {
        RedisConnectionFactory lookedUp = InitialContext.doLookup(jndiName);
        redis.with(codec).set("state", new SerialState(redis, toolkit, factory, lookedUp));
        yield "stored";
      }
      case "/use" -> {
        var state = (SerialState) redis.with(codec).get("state");
        state.toolkit().lock("state").acquire(Duration.ofSeconds(30)).close();
        state.redis().set("state:calls", "0");
        state.injected().redis().incr("state:calls");
        // Serializes the deserialized objects again, as the next passivation would.
        yield ((SerialState) codec.decode(codec.encode(state)))
            .lookedUp()
            .redis()
            .incr("state:calls");
      }
      default -> throw new IllegalArgumentException(action);
    };
  }
}
