package io.keyway.redis.it.jpa;

import jakarta.persistence.Cacheable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** A row whose committed revisions only increase. */
@Entity
@Cacheable
public class Item {
  @Id long id;
  long revision;
}
