package io.keyway.redis.sample.rest;

import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;

import io.keyway.redis.sample.Cart;
import io.keyway.redis.sample.CartId;
import io.keyway.redis.sample.Carts;
import io.keyway.redis.sample.Catalogue;
import io.keyway.redis.sample.Order;
import io.keyway.redis.sample.Orders;
import io.keyway.redis.sample.Product;
import io.keyway.redis.sample.Visits;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The endpoints of the catalogue, carts and orders. */
@Path("/")
@Produces(APPLICATION_JSON)
@ApplicationScoped
public class ShopResource {
  /** The body that changes a cart. */
  public record Change(@Nullable BigDecimal quantity) {}

  /** The body of a checkout. */
  public record Checkout(@Nullable String customer) {}

  @Inject Visits visits;
  @Inject Catalogue catalogue;
  @Inject Carts carts;
  @Inject Orders orders;

  @POST
  @Path("visits")
  public Map<String, Long> visit() {
    return Map.of("visits", visits.count());
  }

  @GET
  @Path("products")
  public List<Product> products() {
    return catalogue.products();
  }

  @POST
  @Path("restock")
  public void restock() {
    catalogue.restock();
  }

  @GET
  @Path("carts/{cart}")
  public Cart cart(@PathParam("cart") String cart) {
    return carts.find(new CartId(cart));
  }

  @PUT
  @Path("carts/{cart}/lines/{product}")
  @Consumes(APPLICATION_JSON)
  public Cart setQuantity(
      @PathParam("cart") String cart, @PathParam("product") String product, @Nullable Change body) {
    int quantity =
        InputValidator.requireInteger(
            "quantity", InputValidator.requireField("quantity", body, Change::quantity));
    return carts.setQuantity(new CartId(cart), product, quantity);
  }

  @POST
  @Path("carts/{cart}/checkout")
  @Consumes(APPLICATION_JSON)
  public Order checkOut(@PathParam("cart") String cart, @Nullable Checkout body) {
    return orders.checkOut(
        new CartId(cart), InputValidator.requireField("customer", body, Checkout::customer));
  }

  @POST
  @Path("orders/{number}/payment")
  public void pay(@PathParam("number") long number) {
    orders.pay(number);
  }

  @GET
  @Path("orders")
  public List<Order> recentOrders() {
    return orders.recent();
  }
}
