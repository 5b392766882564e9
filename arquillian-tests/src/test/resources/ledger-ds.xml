<?xml version="1.0" encoding="UTF-8"?>
<datasources xmlns="http://www.jboss.org/ironjacamar/schema">
  <xa-datasource jndi-name="java:/jdbc/ledger" pool-name="ledger">
    <xa-datasource-property name="URL">${ledger.url:jdbc:h2:mem:ledger;DB_CLOSE_DELAY=-1}</xa-datasource-property>
    <driver>h2</driver>
    <security>
      <user-name>ledger</user-name>
      <password>ledger</password>
    </security>
  </xa-datasource>
</datasources>
