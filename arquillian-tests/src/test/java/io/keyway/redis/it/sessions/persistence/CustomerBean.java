package io.keyway.redis.it.sessions.persistence;

import jakarta.enterprise.context.SessionScoped;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.transaction.Transactional;
import java.io.Serializable;
import java.util.List;

/** Has an entity manager and a detached entity, which are serialized with it. */
@SessionScoped
public class CustomerBean implements Serializable {
  private static final long serialVersionUID = 1L;

  @PersistenceContext private EntityManager entities;
  private Customer customer;

  @Transactional
  public List<String> addTag(String tag) {
    if (customer == null) {
      var referrer = new Customer();
      var created = new Customer();
      created.setReferrer(referrer);
      entities.persist(referrer);
      entities.persist(created);
      entities.flush();
      entities.clear();
      customer = entities.find(Customer.class, created.getId());
    }
    entities.flush(); // Also uses a deserialized entity manager.
    customer.getTags().add(tag);
    return customer.getTags();
  }
}
