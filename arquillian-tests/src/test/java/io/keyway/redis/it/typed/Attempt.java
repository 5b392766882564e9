package io.keyway.redis.it.typed;

/** A payload that is sent as JSON. */
public record Attempt(String cargoId, int number) {}
