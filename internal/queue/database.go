package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // the driver "sqlite"
)

// database hides which of the two it is. Every statement outside this file runs on both.
type database struct {
	*sql.DB
	driver  riverdriver.Driver[*sql.Tx]
	release func() error
}

func (db *database) close() error { return errors.Join(db.Close(), db.release()) }

func openDatabase(ctx context.Context, address string) (*database, error) {
	scheme, rest, isURL := strings.Cut(address, "://")
	switch scheme = strings.ToLower(scheme); {
	case isURL && (scheme == "postgres" || scheme == "postgresql"):
		return openPostgres(ctx, scheme+"://"+rest)
	case isURL, address == "", address == ":memory:", strings.Contains(address, "host="), strings.Contains(address, "password="),
		strings.HasPrefix(scheme, "postgres:"), strings.HasPrefix(scheme, "postgresql:"):
		return nil, errors.New("the database must be the path of a SQLite file, or a URL like postgres://USER:PASSWORD@HOST/NAME")
	}
	db, err := openSQLite(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	return db, nil
}

func openSQLite(ctx context.Context, path string) (*database, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	if alone, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !alone {
		return nil, errors.New("another server is using this file; stop it, or give the replicas a PostgreSQL URL")
	}
	// With synchronous=FULL an acknowledged event outlasts a power cut too.
	const settings = "_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings}
	pool, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	pool.SetMaxOpenConns(1) // SQLite has one writer, and waiting here is cheaper than on its lock.
	db := &database{DB: pool, driver: riversqlite.New(pool), release: lock.Unlock}
	if err = db.migrate(ctx); err == nil {
		// The lock proves that whoever ran these is dead, so there is no lease to wait out.
		_, err = db.ExecContext(ctx, `DELETE FROM river_job WHERE state = 'running'`)
	}
	if err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

func openPostgres(ctx context.Context, address string) (*database, error) {
	config, err := pgxpool.ParseConfig(address)
	// A stray @ or / puts part of the password where errors would show it, as the parser's own error may.
	if err != nil || strings.Contains(config.ConnConfig.Host+config.ConnConfig.Database, "@") {
		return nil, errors.New("the PostgreSQL URL cannot be used; write postgres://USER:PASSWORD@HOST/NAME, " +
			"percent-encode the password, and check the options and any files that they name")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = databaseTimeout
	}
	// A replica that vanishes with its machine must not keep its row locks.
	config.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = fmt.Sprint(databaseTimeout.Milliseconds())
	listener, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	const connections = 10
	pool := stdlib.OpenDB(*config.ConnConfig)
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	db := &database{
		DB: pool, driver: riverdatabasesql.NewWithPgxListener(pool, listener),
		release: func() error { listener.Close(); return nil },
	}
	if err := db.migrateInTurn(ctx); err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

// migrateInTurn keeps replicas that start together from migrating together.
func (db *database) migrateInTurn(ctx context.Context) error {
	const lock = 0x77696767756d // "wiggum"
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, `SELECT pg_advisory_lock($1)`, lock); err != nil {
		return err
	}
	if err := db.migrate(ctx); err != nil {
		return err // Closing the database releases the lock.
	}
	_, err = conn.ExecContext(ctx, `SELECT pg_advisory_unlock($1)`, lock)
	return err
}

// transact commits what change does. It runs to its end even when the context has been cancelled.
func (db *database) transact(ctx context.Context, change func(context.Context, *sql.Tx) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), databaseTimeout)
	defer cancel()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It fails after a commit, and otherwise adds nothing.
	if err := change(ctx, tx); err != nil {
		return err
	}
	return tx.Commit()
}

// query returns every row of a result. columns says where in a Row each column goes.
func query[Row any](ctx context.Context, db *database, columns func(*Row) []any, statement string, args ...any) ([]Row, error) {
	rows, err := db.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []Row
	for rows.Next() {
		var row Row
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
