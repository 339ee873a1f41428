instructions: >-
  This is the shop's development database. Describe a table before you query it. Change the schema only through
  migrations, so that every copy of the database gets the same change.
parameters:
  sql: {description: "One SQL statement. Write $1, $2 and so on for values, and pass them as arguments."}
  arguments: {type: array, description: "Values for the statement's placeholders, in order."}
  limit: {type: integer, description: "Most rows to return. The default is 100."}
  analyze: {type: boolean, description: "Whether to run the statement and report real times."}
  schema: {description: "Schema to look in. The default is public."}
  table: {description: "Name of the table."}
  columns: {type: array, description: "Names of the columns, the most selective first."}
  unique: {type: boolean, description: "Whether two rows are forbidden to have the same values."}
  index_id: {description: "Name of the index."}
  name: {description: "A short name in lower case, with underscores between words."}
  migration_id: {description: "Version of the migration. The default is the latest."}
  backup_id: {description: "Id of the backup, as returned when backups are listed."}
  role_id: {description: "Name of the role."}
  privileges: {type: array, description: "Privileges such as select, insert, update and delete."}
reads:
  run_query(sql arguments? limit?): Run a query in a read-only transaction and return its rows as JSON. It is stopped after 30 seconds.
  explain_query(sql arguments? analyze?): Show the plan for a query with the cost of each step.
  list_slow_queries(limit?): List the queries that took the most time in all since the statistics were last reset.
  list_tables(schema?): List the tables and views of a schema with an estimate of their rows.
  describe_table(table schema?): Describe a table's columns, defaults, constraints and the foreign keys that point to it.
  sample_table(table schema? limit?): Return a few rows of a table, picked at random, with personal data masked.
  list_indexes(table? schema?): List indexes with their size and how often each is used.
  list_migrations(): List the migrations in order and say which have been applied.
  list_backups(): List the backups that are kept, with the time and size of each.
  list_roles(): List the roles that can connect and what each may do.
writes:
  create_index(table columns unique? name?): Build an index without blocking writes to its table.
  create_migration(name sql): Write a new migration file. Nothing changes until it is applied.
  apply_migration(migration_id?): Apply the pending migrations up to a version, each in its own transaction.
  create_backup(name?): Take a consistent backup of the whole database while it stays in use.
  create_role(name): Create a role with no privileges.
  grant_role(role_id table privileges): Give a role privileges on a table.
destroys:
  truncate_table(table schema?): Remove every row of a table. Only a backup brings them back.
  drop_index(index_id): Remove an index. Queries that relied on it may become slow.
  revert_migration(migration_id?): Take a migration back. Data in the columns and tables that it added is lost.
  restore_backup(backup_id): Replace the whole database with a backup. Everything written since is lost.
  drop_role(role_id): Remove a role and end its connections.
