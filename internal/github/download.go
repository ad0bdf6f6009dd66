package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
)

// Download is a downloaded file, kept on disk until it is closed.
type Download struct{ *os.File }

// Close removes the file.
func (d Download) Close() error { return errors.Join(d.File.Close(), os.Remove(d.Name())) }

// DownloadArtifact fetches an artifact of at most limit bytes. GitHub answers 410 for an expired one.
func (r *Repo) DownloadArtifact(ctx context.Context, id, limit int64) (Download, error) {
	return r.download(ctx, r.path("actions", "artifacts", itoa(id), "zip"), limit)
}

// DownloadLog fetches a job's log of at most limit bytes.
func (r *Repo) DownloadLog(ctx context.Context, job, limit int64) (Download, error) {
	return r.download(ctx, r.path("actions", "jobs", itoa(job), "logs"), limit)
}

// download saves the whole file before anyone reads it, so that a broken connection is never
// taken for a corrupt report.
func (c *Client) download(ctx context.Context, path string, limit int64) (Download, error) {
	for retries := 0; ; retries++ {
		location, err := c.locate(ctx, path)
		if err != nil {
			return Download{}, err
		}
		file, err := c.save(ctx, location, limit)
		if err == nil {
			return file, nil
		}
		if errors.Is(err, ErrTooLarge) || retries == maxRetries {
			return Download{}, fmt.Errorf("downloading %s: %w", path, err)
		}
		if err := sleep(ctx, c.transport.config.Backoff<<retries); err != nil {
			return Download{}, err
		}
	}
}

// locate asks the API where a file is stored. The address is good for a minute.
func (c *Client) locate(ctx context.Context, path string) (string, error) {
	request, err := c.newGet(path, nil)
	if err != nil {
		return "", err
	}
	_, response, err := c.do(withOptions(ctx, options{download: true}), request)
	if HasStatus(err, http.StatusFound) {
		location, err := response.Location()
		if err != nil {
			return "", fmt.Errorf("GET %s: %w", path, err)
		}
		return location.String(), nil
	}
	if err == nil {
		err = fmt.Errorf("GET %s: GitHub did not say where the file is", path)
	}
	return "", err
}

// save fetches with a bare client: the storage host must never see our token.
func (c *Client) save(ctx context.Context, location string, limit int64) (Download, error) {
	const timesAnAPICall = 6
	ctx, cancel := context.WithTimeout(ctx, timesAnAPICall*c.transport.config.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return Download{}, withoutURL(err)
	}
	response, err := (&http.Client{Transport: pooled()}).Do(request)
	if err != nil {
		return Download{}, withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return Download{}, fmt.Errorf("the storage host answered %s", response.Status)
	}
	file, err := os.CreateTemp("", "wiggum-download-")
	if err != nil {
		return Download{}, err
	}
	size, err := io.Copy(file, io.LimitReader(response.Body, limit+1))
	if err == nil && size > limit {
		err = ErrTooLarge
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return Download{}, errors.Join(err, Download{file}.Close())
	}
	return Download{file}, nil
}
