package reflex

import (
	"slices"
	"strings"
)

var databasePatterns = []packPattern{
	{
		name: "destructive-sql", summary: "SQL that drops or empties a table or a database",
		programs: []string{"psql", "mysql", "mariadb", "sqlite3"},
		instead:  "Write a migration, or run `DELETE … WHERE` on the rows that you mean.",
		match:    runsDestructiveSQL, vetoes: "psql -c 'DROP TABLE orders'", passes: "psql -c 'DELETE FROM carts WHERE id = 7'",
	},
	{
		name: "drop-database", summary: "the deletion of a database", programs: []string{"dropdb"},
		instead: "Write a migration, or run `createdb` under a new name.",
		match: func(c call) bool {
			o := readOptions(c.args, "")
			return len(o.operands) > 0 && !o.onlyShows()
		},
		vetoes: "dropdb shop", passes: "createdb shop",
	},
	{
		name: "reset-database", summary: "a reset that empties a database",
		programs: []string{"prisma", "supabase", "php", "artisan", "rails", "rake", "ruby"},
		instead:  "Write a migration and apply it: `prisma migrate deploy`, `supabase migration up`, `artisan migrate` or `rails db:migrate`.",
		match:    resetsDatabase, vetoes: "npx prisma migrate reset", passes: "RAILS_ENV=test rails db:drop",
	},
	{
		name: "flush-redis", summary: "the deletion of every key in Redis", programs: []string{"redis-cli", "valkey-cli"},
		instead: "Run `DEL` on the keys that you mean.",
		match:   flushesRedis, vetoes: "redis-cli FLUSHALL", passes: "redis-cli DEL cart:7",
	},
}

func resetsDatabase(c call) bool {
	o := readOptions(c.args, "--env --schema --workdir")
	switch c.name {
	case "prisma":
		return o.does("migrate reset") || o.does("db push") && o.has("--force-reset")
	case "supabase":
		return o.does("db reset")
	}
	testing := c.env.with(o.operands).testing || slices.Contains(o.values("--env"), "testing")
	return !testing && !o.has("-h", "-T", "-D") && !slices.Contains(o.operands, "help") &&
		o.doesAnywhere("migrate:fresh", "db:wipe", "db:drop", "db:drop:all", "db:reset", "db:migrate:reset", "db:purge")
}

func flushesRedis(c call) bool {
	o := readOptions(c.args, "-h -p -a -n -u -s --user --pass --cacert --cert --key")
	commands := o.operands[:min(1, len(o.operands))]
	if len(commands) == 0 {
		commands = strings.Split(c.stdin.text, "\n")
	}
	return !o.onlyShows() && slices.ContainsFunc(commands, func(command string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(strings.TrimSpace(command)), " ")
		return name == "FLUSHALL" || name == "FLUSHDB"
	})
}

func runsDestructiveSQL(c call) bool {
	o := readOptions(c.args, "-c --command -e --execute -p= -u -U -h -d")
	scripts := append(o.values("-c", "--command", "-e", "--execute"), c.stdin.text)
	if c.name == "sqlite3" {
		scripts = append(slices.Clone(c.args), c.stdin.text)
	}
	return !o.onlyShows() && !slices.Contains(c.args, ":memory:") && slices.ContainsFunc(scripts, func(sql string) bool {
		return slices.ContainsFunc(strings.Split(bareSQL(sql), ";"), destroys)
	})
}

// sqlText finds what is no SQL keyword: comments, the clients' own commands, strings and quoted names.
var sqlText = lazyRegexp(`(?ms)--[^\n]*|/\*.*?\*/|^[ \t]*[\\.#][^\n]*|'(?:[^'\\]|\\.)*'|"[^"]*"|` + "`[^`]*`" + `|\$\w*\$.*?\$\w*\$`)

// bareSQL returns SQL in capitals, with no comments, and with "_" for whatever is quoted.
func bareSQL(sql string) string {
	return strings.ToUpper(sqlText().ReplaceAllStringFunc(sql, func(text string) string {
		if strings.ContainsAny(text[:1], "'\"`$") {
			return " _ "
		}
		return " "
	}))
}

func destroys(statement string) bool {
	words := strings.Fields(strings.ReplaceAll(statement, "(", " ( "))
	if len(words) < 2 {
		return false
	}
	switch words[0] {
	case "DROP":
		return words[1] == "DATABASE" || words[1] == "SCHEMA" || words[1] == "TABLE"
	case "TRUNCATE":
		return words[1] != "("
	case "DELETE":
		return !slices.Contains(words, "WHERE")
	}
	return false
}
