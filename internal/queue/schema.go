package queue

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"

	"github.com/riverqueue/river/rivermigrate"
)

// migrations are applied in order, each once. Add to the list, and never change an entry.
var migrations = []string{
	`CREATE TABLE wiggum_subjects (
		subject      TEXT PRIMARY KEY,
		installation BIGINT NOT NULL,
		repo_id      BIGINT NOT NULL,
		repo         TEXT NOT NULL
	);
	CREATE TABLE wiggum_targets (
		subject    TEXT NOT NULL,
		kind       TEXT NOT NULL,
		number     BIGINT NOT NULL,
		sha        TEXT NOT NULL,
		generation BIGINT NOT NULL,
		due        BIGINT NOT NULL, -- Unix time in milliseconds
		failures   INTEGER NOT NULL,
		PRIMARY KEY (subject, kind, number, sha)
	)`,
}

func (db *database) migrate(ctx context.Context) error {
	if err := db.transact(ctx, migrateOwnTables); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(db.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func migrateOwnTables(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS wiggum_migrations (version INTEGER PRIMARY KEY)`); err != nil {
		return err
	}
	var applied int
	if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM wiggum_migrations`).Scan(&applied); err != nil {
		return err
	}
	if applied > len(migrations) {
		return fmt.Errorf("a newer wiggum wrote this database (version %d, and this one knows %d); upgrade wiggum", applied, len(migrations))
	}
	for ; applied < len(migrations); applied++ {
		if _, err := tx.ExecContext(ctx, migrations[applied]); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO wiggum_migrations VALUES ($1)`, applied+1); err != nil {
			return err
		}
	}
	return nil
}
