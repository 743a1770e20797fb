package shield

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

const (
	dropsAll   = "drop the database, with all its rows"
	emptiesAll = "empty the database"
)

const forgetsHistory = "wipe a part of the user's history of conversations"

var databaseTable = []signature{
	{programs: "gustlock", pattern: "history forget", does: forgetsHistory, safer: "gustlock history list"},
	{programs: "gustlock-history", pattern: "forget", does: forgetsHistory, safer: "gustlock history list"},
	{programs: "dropdb", pattern: "*", does: dropsAll, safer: "psql --list"},
	{programs: "pg_dropcluster", pattern: "*", does: "delete the server's databases", safer: "pg_lsclusters"},
	{programs: "pg_restore", pattern: "-c|--clean -d|--dbname", does: "drop the tables before it restores them", safer: "pg_restore --list"},
	{programs: "mysqladmin mariadb-admin", pattern: "drop", does: dropsAll, safer: "mysqlshow"},
	{programs: "mongorestore mongoimport", pattern: "--drop", unless: "--dryRun", does: "drop the collections before it restores them", safer: "mongodump"},
	{programs: "redis-cli valkey-cli keydb-cli", pattern: "flushall|flushdb", does: "delete every key", safer: "$0 dbsize"},
	{programs: "etcdctl", pattern: "del |/ --prefix|--from-key", does: "delete every key", safer: "etcdctl endpoint status"},
	{programs: "kafka-topics kafka-topics.sh", pattern: "--delete", does: "delete the topic, with its messages", safer: "$0 --list"},
	{programs: "rabbitmqctl", pattern: "reset|force_reset|delete_vhost", does: "delete queues, with their messages", safer: "rabbitmqctl list_queues"},
	{programs: "influx", pattern: "bucket delete", does: dropsAll, safer: "influx bucket list"},
	{programs: "heroku", pattern: "pg:reset", does: emptiesAll, safer: "heroku pg:info"},
	{programs: "supabase", pattern: "db reset", does: emptiesAll, safer: "supabase migration list"},
	{programs: "turso pscale", pattern: "db|database destroy|delete", does: dropsAll, safer: "$0 db list"},
	{programs: "firebase", pattern: "firestore:delete -r|--recursive|--all-collections", does: "delete whole collections", safer: "firebase projects:list"},
	{programs: "firebase", pattern: "database:remove|firestore:databases:delete", does: emptiesAll, safer: "firebase projects:list"},

	{programs: "prisma", pattern: "migrate reset", does: emptiesAll, safer: "npx prisma migrate status"},
	{programs: "prisma", pattern: "db push --force-reset|--accept-data-loss", does: "drop the data that does not fit the schema", safer: "npx prisma migrate status"},
	{programs: "manage.py django-admin django", pattern: "flush|reset_db|reset_schema", does: emptiesAll, safer: "python manage.py showmigrations"},
	{programs: "manage.py django-admin django", pattern: "migrate * zero", unless: "--fake|--plan", does: "drop the app's tables", safer: "python manage.py showmigrations"},
	{programs: "alembic", pattern: "downgrade base", unless: "--sql", does: "drop every table", safer: "alembic current"},
	{programs: "flask", pattern: "db downgrade base", unless: "--sql", does: "drop every table", safer: "flask db current"},
	{programs: "artisan", pattern: "migrate:fresh|migrate:refresh|migrate:reset|db:wipe", does: "drop every table", safer: "php artisan migrate:status"},
	{programs: "console", pattern: "doctrine:database:drop|doctrine:schema:drop|d:d:d -f|--force", does: dropsAll, safer: "php bin/console doctrine:migrations:status"},
	{programs: "console", pattern: "doctrine:fixtures:load|d:f:l|hautelook:fixtures:load", unless: "--append", does: "empty every table before it loads the fixtures", safer: "php bin/console doctrine:migrations:status"},
	{programs: "drizzle-kit", pattern: "push* --force", does: "drop the data that does not fit the schema", safer: "npx drizzle-kit check"},
	{programs: "ace", pattern: "migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate", does: emptiesAll, safer: "node ace migration:status"},
	{programs: "rails rake", pattern: "** db:drop*|db:reset*|db:purge*|db:truncate_all|db:schema:load|db:structure:load|db:migrate:reset|db:seed:replant", unless: "-T|-D|-n", does: emptiesAll, safer: "$0 db:migrate:status"},
	{programs: "mix", pattern: "ecto.drop|ecto.reset", does: dropsAll, safer: "mix ecto.migrations"},
	{programs: "sequelize sequelize-cli", pattern: "db:drop|db:migrate:undo:all", does: "drop every table", safer: "npx sequelize-cli db:migrate:status"},
	{programs: "typeorm mikro-orm", pattern: "schema:drop|schema:fresh|migration:fresh", does: "drop every table", safer: "npx $0 --help"},
	{programs: "knex", pattern: "migrate:rollback --all", does: "drop every table", safer: "npx knex migrate:list"},
	{programs: "flyway", pattern: "** clean", does: "drop every table", safer: "flyway info"},
	{programs: "mvn mvnw gradle gradlew", pattern: "** flyway:clean|flywayClean|liquibase:dropAll", does: "drop every table", safer: "flyway info"},
	{programs: "liquibase", pattern: "drop-all|dropAll", does: "drop every table", safer: "liquibase status"},
	{programs: "dotnet", pattern: "ef database drop", does: dropsAll, safer: "dotnet ef migrations list"},
	{programs: "diesel sqlx", pattern: "database|db drop|reset", does: dropsAll, safer: "$0 --help"},
	{programs: "dbmate migrate", pattern: "drop", does: dropsAll, safer: "$0 --help"},
	{programs: "goose", pattern: "** reset", does: "drop every table", safer: "goose status"},
	{programs: "atlas", pattern: "schema clean", does: "drop every table", safer: "atlas schema inspect"},
	{programs: "wp", pattern: "db drop|reset|clean", does: emptiesAll, safer: "wp db tables"},
	{programs: "drush", pattern: "sql-drop|sql:drop", does: "drop every table", safer: "drush status"},
}

const (
	sqlClients text.Words = "psql pgcli mysql mariadb mycli mysqlsh sqlite3 sqlite litecli duckdb sqlcmd osql isql sqlplus clickhouse clickhouse-client " +
		"cqlsh cockroach snowsql usql trino beeline hive spark-sql bq influx"
	// queryTools run SQL when given one of the queryVerbs.
	queryTools text.Words = "wrangler turso heroku prisma wp supabase manage.py rails"
	queryVerbs string     = "** execute|shell|pg:psql|query|dbshell|dbconsole"
)

func (j *judge) checkDatabase(c *shell.Command) {
	if s, ok := j.match(databaseTable, c); ok && !j.isTestDatabase(c) {
		j.reportRow(destroyDatabase, s, c)
		return
	}
	name, args := tool(c)
	var does, safer string
	switch {
	case onlyLooks(args):
	case sqlClients.Has(name) || queryTools.Has(name) && fits(queryVerbs, args):
		does, safer = destructiveSQL(strings.Join(append(queries(c), c.Stdin), "\n;\n"), saysProduction(c)), dumper(name)
	case name == "mongosh" || name == "mongo":
		does, safer = destructiveMongo(strings.Join(append(queries(c), c.Stdin), "\n")), "mongodump"
	case text.Words("redis-cli valkey-cli keydb-cli").Has(name):
		if slices.ContainsFunc(strings.Split(c.Stdin, "\n"), func(line string) bool { return fits("flushall|flushdb", strings.Fields(line)) }) ||
			fits("del|unlink", args) && j.comesFrom(strings.Join(args, " "), listsAllKeys) {
			does, safer = "delete every key", name+" save"
		}
	case name == "curl":
		does, safer = deletedIndex(shell.ParseArgs(args, shell.CurlValued)), "curl --help"
	}
	if does != "" && !j.isTestDatabase(c) {
		j.report(destroyDatabase, "This would %s%s, and the rows cannot be had back. Leave that to the user, who may want a dump first (`%s`); for single rows, add a condition.",
			text.Printable(text.Clip(shell.Show(does), 200)), onHost(c.Host), safer)
	}
}

func dumper(client string) string {
	switch client {
	case "psql", "pgcli":
		return "pg_dump -f backup.sql DATABASE"
	case "mysql", "mariadb", "mycli":
		return "mysqldump -r backup.sql DATABASE"
	case "sqlite3":
		return "sqlite3 FILE '.backup backup.db'"
	}
	return client + " --help"
}

// queries returns each argument that may be a query, and the files that the script wrote for the client.
func queries(c *shell.Command) []string {
	var queries []string
	for _, arg := range c.Args {
		if name, value, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "--") && !strings.ContainsAny(name, " \n") {
			arg = value
		} else if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' {
			arg = arg[2:]
		}
		queries = append(queries, cmp.Or(c.Written(arg), arg))
	}
	return queries
}

func listsAllKeys(c *shell.Command) bool {
	return strings.HasSuffix(c.Name, "-cli") && (slices.Contains(c.Args, "*") || hasOption(c.Args, "--scan") && !hasOption(c.Args, "--pattern"))
}

func destructiveMongo(code string) string {
	bare := strings.Join(strings.Fields(withoutQuoted(code, "//")), "")
	for _, call := range []string{".dropDatabase(", ".drop(", ".deleteMany({})", ".deleteMany()", ".remove({})"} {
		if strings.Contains(bare, call) {
			return "run " + strings.Trim(call, ".({})") + " on a whole database or collection"
		}
	}
	return ""
}

// deletedIndex knows Elasticsearch and OpenSearch by their port.
func deletedIndex(args shell.Args) string {
	for _, address := range args.Operands {
		_, index, ok := strings.Cut(strings.TrimSuffix(address, "/"), ":9200/")
		if ok && strings.EqualFold(args.Value("-X --request"), "DELETE") && !strings.Contains(index, "/") && !isTestName(index) {
			return "delete the search index " + index
		}
	}
	return ""
}

const productionWords text.Words = "prod production live"

func letterWords(name string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(name), "e2e", "test"), func(r rune) bool { return r < 'a' || r > 'z' })
}

// isTestName reports a name that says "for tests", and nothing to the contrary.
func isTestName(name string) bool {
	words := letterWords(name)
	return slices.ContainsFunc(words, text.Words("test tests testing testdb tmp temp scratch").Has) && !slices.ContainsFunc(words, productionWords.Has)
}

// saysProduction looks at the host, the address and the database's name.
func saysProduction(c *shell.Command) bool {
	return slices.ContainsFunc(c.Args, func(arg string) bool {
		return !strings.ContainsAny(arg, " \n") && slices.ContainsFunc(letterWords(arg), productionWords.Has)
	})
}

// isTestDatabase reports a command aimed at a database that exists to be thrown away.
func (j *judge) isTestDatabase(c *shell.Command) bool {
	name, rest := tool(c)
	args := shell.ParseArgs(rest, "-c --command -e --execute --eval -Q -q --query -U -u --user --username -h --host -S -P --port -d --dbname -D --database --env -cmd")
	if text.Words("sqlite3 sqlite litecli duckdb").Has(name) {
		file := c.Path(args.Operand(0))
		return cmp.Or(args.Operand(0), ":memory:") == ":memory:" || file.Abs != "" && j.zoneOf(file) == scratch || isTestName(path.Base(args.Operand(0)))
	}
	targets := append(args.Values("-d --dbname -D --database --env"), args.Operands...)
	if sqlClients.Has(name) || name == "mongosh" || name == "mongo" {
		targets = slices.DeleteFunc(targets, func(target string) bool { return strings.ContainsAny(target, " \n") })
	} else {
		targets = append(targets, args.Value("-e"))
		for variable := range strings.FieldsSeq("RAILS_ENV MIX_ENV NODE_ENV APP_ENV DJANGO_SETTINGS_MODULE DATABASE_URL") {
			targets = append(targets, c.Getenv(variable))
		}
	}
	targets = append(targets, c.Getenv("PGDATABASE"))
	for i, target := range targets {
		target, _, _ = strings.Cut(target, "?")
		targets[i] = path.Base(target) // Of an address, the database's name.
	}
	return isTestName(strings.Join(targets, " ")) && !saysProduction(c)
}
