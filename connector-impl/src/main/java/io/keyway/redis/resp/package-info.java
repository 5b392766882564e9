/** The wire format, RESP2 and RESP3, on plain byte arrays. Nothing here knows a socket. */
@NullMarked
package io.keyway.redis.resp;

import org.jspecify.annotations.NullMarked;
