package io.keyway.redis.sample.rest;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** Puts the endpoints under {@code api/}. */
@ApplicationPath("api")
public class ShopApplication extends Application {}
