package io.keyway.redis.it.sessions.persistence;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** Once loaded, it references Hibernate's collection and an uninitialized proxy. */
@Entity
public class Customer implements Serializable {
  private static final long serialVersionUID = 1L;

  @Id @GeneratedValue private Long id;

  @ElementCollection(fetch = FetchType.EAGER)
  private List<String> tags = new ArrayList<>();

  @ManyToOne(fetch = FetchType.LAZY)
  private Customer referrer;

  public Long getId() {
    return id;
  }

  public List<String> getTags() {
    return tags;
  }

  public Customer getReferrer() {
    return referrer;
  }

  public void setReferrer(Customer referrer) {
    this.referrer = referrer;
  }
}
