package io.keyway.redis.eventloop;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;

/** The source of all I/O buffers. */
public final class Buffers {
  /**
   * Frees its native memory when the class loader is collected, which Netty's default, the adaptive
   * allocator, does not. One arena suffices, since each loop thread has a cache in front of it.
   */
  public static final ByteBufAllocator ALLOCATOR =
      new PooledByteBufAllocator(
          true,
          1,
          1,
          PooledByteBufAllocator.defaultPageSize(),
          PooledByteBufAllocator.defaultMaxOrder(),
          PooledByteBufAllocator.defaultSmallCacheSize(),
          PooledByteBufAllocator.defaultNormalCacheSize(),
          false);

  private Buffers() {}
}
