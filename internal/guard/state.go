package guard

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/safefile"
	"github.com/wiggum/wiggum/internal/textfile"
)

const levelKey = "threat_level"

// update changes the threat level: the state file's, under its lock, or without a file the one given.
func (g Guard) update(ctx context.Context, level health.Threat, change func(health.Threat) health.Threat) (health.Threat, error) {
	if g.StateFile == "" {
		return change(level), nil
	}
	if err := os.MkdirAll(filepath.Dir(g.StateFile), 0o755); err != nil {
		return 0, err
	}
	err := safefile.Locked(ctx, g.StateFile+".lock", func() error {
		keys, before, err := readState(g.StateFile)
		if err != nil {
			return err
		}
		if level = change(before); level == before && keys[levelKey] != nil {
			return nil
		}
		keys[levelKey] = strconv.AppendFloat(nil, float64(level), 'f', -1, 64)
		data, err := json.Marshal(keys)
		if err != nil {
			return err
		}
		return safefile.Replace(g.StateFile, append(data, '\n'))
	})
	return level, err
}

// readState returns a state file's level, and all of its keys so that they survive. A missing or empty file is calm.
func readState(path string) (map[string]json.RawMessage, health.Threat, error) {
	keys := map[string]json.RawMessage{}
	data, err := textfile.Read(path, 1<<20)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return keys, 0, nil
	}
	if err := json.Unmarshal(data, &keys); err != nil || keys == nil {
		return nil, 0, fmt.Errorf("%s is no JSON object; mend it, or delete it to start calm", path)
	}
	if len(keys) == 0 {
		return keys, 0, nil
	}
	level, err := strconv.ParseFloat(strings.Trim(string(keys[levelKey]), `" `), 64)
	if inRange := 0 <= level && level <= 1; err != nil || !inRange {
		return nil, 0, fmt.Errorf("%s has no %s from 0 to 1; mend it, or name another file", path, levelKey)
	}
	return keys, health.Threat(level), nil
}
