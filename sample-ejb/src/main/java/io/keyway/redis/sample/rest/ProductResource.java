package io.keyway.redis.sample.rest;

import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;

import io.keyway.redis.sample.database.ProductCache;
import io.keyway.redis.sample.database.ProductDetails;
import io.keyway.redis.sample.database.ProductViews;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the database holds about one product. */
@Path("products/{product}")
@Produces(APPLICATION_JSON)
@ApplicationScoped
public class ProductResource {
  /** The body that changes a product. */
  public record Edit(@Nullable String description) {}

  private static final int MAX_DESCRIPTION_LENGTH = 200;

  @Inject ProductCache products;
  @Inject ProductViews views;

  @GET
  public ProductDetails details(@PathParam("product") String product) {
    return products.find(product);
  }

  @PUT
  @Consumes(APPLICATION_JSON)
  public void edit(@PathParam("product") String product, @Nullable Edit body) {
    String input = InputValidator.requireField("description", body, Edit::description);
    products.describe(
        product, InputValidator.requireText("description", input, MAX_DESCRIPTION_LENGTH));
  }

  @POST
  @Path("views")
  public void countView(@PathParam("product") String product) {
    views.count(product);
  }

  @GET
  @Path("views")
  public Map<String, Long> storedViews(@PathParam("product") String product) {
    return Map.of("views", views.stored(product));
  }
}
