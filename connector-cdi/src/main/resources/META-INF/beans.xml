<?xml version="1.0" encoding="UTF-8"?>
<!-- A jar with an extension is a bean archive only if it has this file. -->
<beans xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
       xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/beans_4_0.xsd"
       version="4.0" bean-discovery-mode="annotated">
  <scan>
    <!-- It loads only with MicroProfile Health. RedisExtension adds it where it is wanted. -->
    <exclude name="io.keyway.redis.cdi.RedisReadiness"/>
    <!-- They load only with Jakarta REST, and are not beans. -->
    <exclude name="io.keyway.redis.cdi.coordination.ClientKeys"/>
    <exclude name="io.keyway.redis.cdi.coordination.RateLimitFeature"/>
    <exclude name="io.keyway.redis.cdi.coordination.RateLimitFilter"/>
  </scan>
</beans>
