package io.keyway.redis.benchmarks.sessions;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;
import java.net.URI;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.session.data.redis.RedisSessionRepository;
import org.springframework.session.web.http.SessionRepositoryFilter;

/** Installs Spring Session with its fastest repository, which has no index and no expiry events. */
@WebListener
public final class SpringSessionListener implements ServletContextListener {
  @Override
  public void contextInitialized(ServletContextEvent event) {
    URI url = URI.create(System.getProperty("redis.url"));
    var connections = new LettuceConnectionFactory(url.getHost(), url.getPort());
    connections.afterPropertiesSet();
    var template = new RedisTemplate<String, Object>();
    template.setConnectionFactory(connections);
    template.setKeySerializer(RedisSerializer.string());
    template.setHashKeySerializer(RedisSerializer.string());
    template.afterPropertiesSet();
    event
        .getServletContext()
        .addFilter("sessions", new SessionRepositoryFilter<>(new RedisSessionRepository(template)))
        .addMappingForUrlPatterns(null, false, "/*");
  }
}
