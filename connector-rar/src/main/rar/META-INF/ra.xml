<?xml version="1.0" encoding="UTF-8"?>
<connector xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
           xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/connector_2_1.xsd"
           version="2.1" metadata-complete="true">
  <description>A Redis and Valkey resource adapter.</description>
  <display-name>Keyway</display-name>
  <vendor-name>Keyway</vendor-name>
  <eis-type>Redis</eis-type>
  <resourceadapter-version>${project.version}</resourceadapter-version>

  <resourceadapter>
    <resourceadapter-class>io.keyway.redis.jca.RedisResourceAdapter</resourceadapter-class>
    <outbound-resourceadapter>
      <connection-definition>
        <managedconnectionfactory-class>io.keyway.redis.jca.outbound.RedisManagedConnectionFactory</managedconnectionfactory-class>

        <config-property>
          <description>Whether url defaults to the system property redis.url, or else to the variable REDIS_URL.</description>
          <config-property-name>urlFromEnvironment</config-property-name>
          <config-property-type>java.lang.Boolean</config-property-type>
        </config-property>

        <!-- Generated from Setting. None has a value here: it would override the same setting in the URL. -->
        ${keyway.configProperties}

        <connectionfactory-interface>io.keyway.redis.RedisConnectionFactory</connectionfactory-interface>
        <connectionfactory-impl-class>io.keyway.redis.jca.outbound.ContainerConnectionFactory</connectionfactory-impl-class>
        <connection-interface>io.keyway.redis.RedisConnection</connection-interface>
        <connection-impl-class>io.keyway.redis.jca.outbound.ConnectionHandle</connection-impl-class>
      </connection-definition>
      <!-- Each factory lowers this to its transactionLevel, which is none by default. -->
      <transaction-support>XATransaction</transaction-support>
      <authentication-mechanism>
        <authentication-mechanism-type>BasicPassword</authentication-mechanism-type>
        <credential-interface>jakarta.resource.spi.security.PasswordCredential</credential-interface>
      </authentication-mechanism>
      <reauthentication-support>false</reauthentication-support>
    </outbound-resourceadapter>

    <!-- The specs check their own properties, so that every server reports the same message. -->
    <inbound-resourceadapter>
      <messageadapter>
        <messagelistener>
          <messagelistener-type>io.keyway.redis.messaging.TypedListener</messagelistener-type>
          <activationspec>
            <activationspec-class>io.keyway.redis.jca.inbound.TypedActivationSpec</activationspec-class>
          </activationspec>
        </messagelistener>
        <messagelistener>
          <messagelistener-type>io.keyway.redis.messaging.StreamListener</messagelistener-type>
          <activationspec>
            <activationspec-class>io.keyway.redis.jca.inbound.StreamActivationSpec</activationspec-class>
          </activationspec>
        </messagelistener>
        <messagelistener>
          <messagelistener-type>io.keyway.redis.messaging.ChannelListener</messagelistener-type>
          <activationspec>
            <activationspec-class>io.keyway.redis.jca.inbound.ChannelActivationSpec</activationspec-class>
          </activationspec>
        </messagelistener>
      </messageadapter>
    </inbound-resourceadapter>
  </resourceadapter>
</connector>
