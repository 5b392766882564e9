<?xml version="1.0" encoding="UTF-8"?>
<!-- Deploys redis.rar on Open Liberty, with the default factories eis/redis and eis/redis-messaging. Put
     the archive in usr/shared/resources, and this file in the server's configDropins/defaults. -->
<server>
  <featureManager>
    <feature>cdi-4.0</feature>
    <feature>connectors-2.1</feature>
    <feature>jndi-1.0</feature>
  </featureManager>

  <resourceAdapter id="redis" location="${shared.resource.dir}/redis.rar"/>

  <connectionFactory id="redis" jndiName="eis/redis">
    <!-- The URL comes from the system property redis.url, or else from the variable REDIS_URL. -->
    <properties.redis urlFromEnvironment="true"/>
    <!-- A pooled connection owns no socket, so a large pool costs nothing. -->
    <connectionManager maxPoolSize="1024" connectionTimeout="5s"/>
  </connectionFactory>

  <!-- For injected MessageSenders. -->
  <connectionFactory id="redis-messaging" jndiName="eis/redis-messaging">
    <properties.redis urlFromEnvironment="true" transactionLevel="xa"/>
    <connectionManager maxPoolSize="1024" connectionTimeout="5s"/>
  </connectionFactory>
</server>
