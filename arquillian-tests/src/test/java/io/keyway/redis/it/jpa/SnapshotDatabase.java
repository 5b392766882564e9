package io.keyway.redis.it.jpa;

import jakarta.annotation.sql.DataSourceDefinition;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;
import java.sql.Connection;

/**
 * Defines a database whose transactions read from a snapshot. For a data source in {@code web.xml},
 * WildFly sets READ COMMITTED instead, even over the level in the JDBC URL.
 */
@WebListener
@DataSourceDefinition(
    name = ItemArchive.DATA_SOURCE,
    className = "org.h2.jdbcx.JdbcDataSource",
    url = "jdbc:h2:mem:items",
    user = "sa",
    password = "sa",
    isolationLevel = Connection.TRANSACTION_REPEATABLE_READ)
public class SnapshotDatabase implements ServletContextListener {}
