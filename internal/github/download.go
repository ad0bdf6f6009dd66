package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// Download is a downloaded file, kept on disk until it is closed.
type Download struct{ *os.File }

// Close removes the file.
func (d Download) Close() error { return errors.Join(d.File.Close(), os.Remove(d.Name())) }

// DownloadArtifact fetches an artifact of at most limit bytes. GitHub answers 410 for an expired one.
func (r *Repo) DownloadArtifact(ctx context.Context, id, limit int64) (Download, error) {
	return r.download(ctx, fmt.Sprint("artifact ", id), limit, func() (*url.URL, *gh.Response, error) {
		return r.api().Actions.DownloadArtifact(ctx, r.owner, r.name, id, 1)
	})
}

// DownloadLog fetches a job's log of at most limit bytes.
func (r *Repo) DownloadLog(ctx context.Context, job, limit int64) (Download, error) {
	return r.download(ctx, fmt.Sprint("the log of job ", job), limit, func() (*url.URL, *gh.Response, error) {
		return r.api().Actions.GetWorkflowJobLogs(ctx, r.owner, r.name, job, 1)
	})
}

// download saves the whole file before anyone reads it, so that a broken connection is never
// taken for a corrupt report. Each attempt locates it anew, since an address is good for a minute.
func (c *Client) download(ctx context.Context, what string, limit int64, locate func() (*url.URL, *gh.Response, error)) (file Download, err error) {
	err = retry(ctx, func(retries int) (time.Duration, error) {
		location, err := answer(locate())
		if err != nil {
			return never, err
		}
		if file, err = c.save(ctx, location.String(), limit); err == nil || errors.Is(err, ErrTooLarge) || IsNotFound(err) {
			return never, err
		}
		return c.transport.config.Backoff << retries, err
	})
	if err != nil {
		err = fmt.Errorf("downloading %s: %w", what, err)
	}
	return file, err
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
	if response.StatusCode == http.StatusNotFound { // A runner that died left no log.
		return Download{}, &Error{Method: http.MethodGet, Path: "from storage", Status: response.StatusCode, Message: "There is no such file"}
	}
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
