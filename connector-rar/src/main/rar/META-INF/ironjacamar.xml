<?xml version="1.0" encoding="UTF-8"?>
<!-- WildFly's default factories. Other servers ignore this file. -->
<ironjacamar xmlns="http://www.ironjacamar.org/doc/schema">
  <transaction-support>NoTransaction</transaction-support>
  <connection-definitions>
    <connection-definition class-name="io.keyway.redis.jca.outbound.RedisManagedConnectionFactory"
                           jndi-name="java:/eis/redis" pool-name="redis" use-ccm="false" tracking="false">
      <config-property name="urlFromEnvironment">true</config-property>
      <!-- WildFly ignores the recovery element beside any other kind of pool. -->
      <xa-pool>
        <!-- Managed connections own no socket, so this only has to exceed the server's threads. -->
        <max-pool-size>1024</max-pool-size>
        <fair>false</fair>
      </xa-pool>
      <security>
        <!-- A pool for each login given to getConnection. In one pool they would evict each other. -->
        <application/>
      </security>
      <timeout>
        <blocking-timeout-millis>5000</blocking-timeout-millis>
        <idle-timeout-minutes>5</idle-timeout-minutes>
      </timeout>
      <validation>
        <validate-on-match>false</validate-on-match>
      </validation>
      <recovery>
        <!-- For a URL with transactionLevel=xa. This name stands for the URL's own login. -->
        <recover-credential>
          <user-name>keyway-configured</user-name>
          <password>unused</password>
        </recover-credential>
      </recovery>
    </connection-definition>

    <!-- For injected MessageSenders. It opens no socket until an application uses it. -->
    <connection-definition class-name="io.keyway.redis.jca.outbound.RedisManagedConnectionFactory"
                           jndi-name="java:/eis/redis-messaging" pool-name="redis-messaging"
                           use-ccm="false" tracking="false">
      <config-property name="urlFromEnvironment">true</config-property>
      <config-property name="transactionLevel">xa</config-property>
      <xa-pool>
        <max-pool-size>1024</max-pool-size>
        <fair>false</fair>
      </xa-pool>
      <security>
        <application/>
      </security>
      <timeout>
        <blocking-timeout-millis>5000</blocking-timeout-millis>
        <idle-timeout-minutes>5</idle-timeout-minutes>
      </timeout>
      <validation>
        <validate-on-match>false</validate-on-match>
      </validation>
      <recovery>
        <recover-credential>
          <user-name>keyway-configured</user-name>
          <password>unused</password>
        </recover-credential>
      </recovery>
    </connection-definition>
  </connection-definitions>
</ironjacamar>
