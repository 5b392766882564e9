/** Pub/Sub subscriptions: their sockets, reconnection, and delivery to listeners. */
@NullMarked
package io.keyway.redis.client.pubsub;

import org.jspecify.annotations.NullMarked;
