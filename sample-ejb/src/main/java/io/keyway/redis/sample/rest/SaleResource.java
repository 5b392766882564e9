package io.keyway.redis.sample.rest;

import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;

import io.keyway.redis.sample.RequestRejectedException;
import io.keyway.redis.sample.recipes.FlashSale;
import io.keyway.redis.sample.recipes.FlashSale.Status;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The page's flash sale. The client names each purchase, so every request is safe to repeat. */
@Path("sale")
@Produces(APPLICATION_JSON)
@ApplicationScoped
public class SaleResource {
  /** The body of a purchase. */
  public record Purchase(@Nullable String buyer) {}

  private static final String SALE = "golden-key";
  private static final int ITEMS = 20;
  private static final int PER_BUYER = 2;

  @Inject FlashSale sale;

  @PUT
  public void open() {
    sale.open(SALE, ITEMS, PER_BUYER, Duration.ofHours(1));
  }

  @DELETE
  public void close() {
    sale.close(SALE);
  }

  @GET
  @Path("buyers/{buyer}")
  public Status status(@PathParam("buyer") String buyer) {
    return sale.status(SALE, InputValidator.requireId("buyer", buyer))
        .orElse(new Status(0, 0, 0, 0));
  }

  @PUT
  @Path("purchases/{purchase}")
  @Consumes(APPLICATION_JSON)
  public void buy(@PathParam("purchase") String purchase, @Nullable Purchase body) {
    String buyer =
        InputValidator.requireId(
            "buyer", InputValidator.requireField("buyer", body, Purchase::buyer));
    String rejectionMessage =
        switch (sale.buy(SALE, buyer, InputValidator.requireId("purchase", purchase))) {
          case BOUGHT -> null;
          case SOLD_OUT -> "Sold out.";
          case LIMIT_REACHED -> "The limit is " + PER_BUYER + " per buyer.";
          case ID_SPENT -> "That purchase id is used up.";
          case CLOSED -> "The sale is closed.";
        };
    if (rejectionMessage != null) {
      throw new RequestRejectedException(
          RequestRejectedException.Kind.CANNOT_SELL, rejectionMessage);
    }
  }

  @DELETE
  @Path("purchases/{purchase}")
  public Map<String, Boolean> giveBack(@PathParam("purchase") String purchase) {
    return Map.of("givenBack", sale.giveBack(SALE, InputValidator.requireId("purchase", purchase)));
  }
}
