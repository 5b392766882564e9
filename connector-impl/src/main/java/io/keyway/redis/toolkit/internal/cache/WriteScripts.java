package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.Script;
import io.keyway.redis.spi.CacheEngine;

/** The scripts that store or remove one entry's value. */
record WriteScripts(Script fill, Script put, Script evict) {
  private static final WriteScripts BODIES =
      new WriteScripts(
          Script.fromResource(WriteScripts.class, "cache-fill.lua"),
          Script.fromResource(WriteScripts.class, "cache-put.lua"),
          Script.fromResource(WriteScripts.class, "cache-evict.lua"));

  static final WriteScripts DEFAULT = create(CacheEngine.PRELUDE);

  static WriteScripts create(Script prelude) {
    return new WriteScripts(
        BODIES.fill.withPrelude(prelude),
        BODIES.put.withPrelude(prelude),
        BODIES.evict.withPrelude(prelude));
  }
}
