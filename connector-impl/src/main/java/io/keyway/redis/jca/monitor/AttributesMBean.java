package io.keyway.redis.jca.monitor;

import java.util.List;
import java.util.Optional;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ReflectionException;

/** An MBean of read-only attributes. */
record AttributesMBean(String description, List<MonitoredAttribute> attributes)
    implements DynamicMBean {
  @Override
  public MBeanInfo getMBeanInfo() {
    var infos =
        attributes.stream()
            .map(AttributesMBean::toAttributeInfo)
            .toArray(MBeanAttributeInfo[]::new);
    return new MBeanInfo(getClass().getName(), description, infos, null, null, null);
  }

  private static MBeanAttributeInfo toAttributeInfo(MonitoredAttribute attribute) {
    return new MBeanAttributeInfo(
        attribute.name(), attribute.type().getName(), attribute.description(), true, false, false);
  }

  @Override
  public Object getAttribute(String name) throws AttributeNotFoundException {
    return readAttribute(name).orElseThrow(() -> new AttributeNotFoundException(name));
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    AttributeList found = new AttributeList();
    for (String name : names) {
      readAttribute(name).ifPresent(value -> found.add(new Attribute(name, value)));
    }
    return found;
  }

  private Optional<Object> readAttribute(String name) {
    return attributes.stream()
        .filter(attribute -> attribute.name().equals(name))
        .findAny()
        .map(attribute -> attribute.value().get());
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException(attribute.getName() + " cannot be set");
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String operation, Object[] arguments, String[] signature)
      throws ReflectionException {
    throw new ReflectionException(new NoSuchMethodException(operation));
  }
}
