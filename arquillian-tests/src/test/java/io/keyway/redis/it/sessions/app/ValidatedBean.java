package io.keyway.redis.it.sessions.app;

import jakarta.enterprise.context.SessionScoped;
import jakarta.inject.Inject;
import jakarta.validation.Validator;
import jakarta.validation.constraints.Positive;
import java.io.Serializable;

/** It and its interceptor reference the validator, whose bean class is not proxyable. */
@SessionScoped
public class ValidatedBean implements Serializable {
  private static final long serialVersionUID = 1L;

  @Inject private Validator validator;
  private int total;

  public int addAmount(@Positive int amount) {
    if (!validator.validate(this).isEmpty()) {
      throw new IllegalStateException("the bean has no field constraint to violate");
    }
    total += amount;
    return total;
  }
}
