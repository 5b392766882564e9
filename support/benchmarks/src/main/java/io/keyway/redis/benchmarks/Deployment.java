package io.keyway.redis.benchmarks;

import java.net.URI;

/** The servers that a row runs against, seen from outside the client under test. */
interface Deployment extends AutoCloseable {
  /** Where clients connect. */
  URI url();

  /** Runs a command whose first argument is its key. */
  void store(String... command);

  /** How often a command has run. */
  long commandCalls(String name);

  /** How many sockets have been accepted. */
  long acceptedSockets();

  @Override
  void close();
}
