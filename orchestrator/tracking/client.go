package tracking

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"
)

// client makes calls to MLflow's REST API.
type client struct {
	address string
	user    *url.Userinfo
	token   string
	http    *http.Client
}

// refusal is an answer other than success.
type refusal struct {
	status  int
	Code    string `json:"error_code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("the server answered %d %s", r.status, http.StatusText(r.status))
	if r.Message != "" {
		text += fmt.Sprintf(": %.300q", r.Message)
	}
	if r.status == http.StatusUnauthorized {
		text += " (set MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD)"
	}
	return text
}

func refusedWith(err error, code string) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.Code == code
}

func (c *client) get(ctx context.Context, call string, query url.Values, reply any) error {
	return c.do(ctx, http.MethodGet, "mlflow/"+call+"?"+query.Encode(), nil, reply)
}

func (c *client) post(ctx context.Context, call string, request map[string]any, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return c.do(ctx, http.MethodPost, "mlflow/"+call, body, reply)
}

func (c *client) do(ctx context.Context, method, path string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, method, c.address+"/api/2.0/"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/json")
	}
	if password, _ := c.user.Password(); c.user != nil {
		request.SetBasicAuth(c.user.Username(), password)
	} else if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the call's address, which tells the user nothing
	}
	defer response.Body.Close()
	const longestAnswer = 1 << 30
	answer, err := io.ReadAll(io.LimitReader(response.Body, longestAnswer))
	switch {
	case err != nil:
		return err
	case response.StatusCode != http.StatusOK:
		return c.refusalOf(request, response, answer)
	case json.Unmarshal(answer, &reply) != nil:
		return errors.New("the answer is not MLflow's: check the address")
	}
	return nil
}

func (c *client) refusalOf(request *http.Request, response *http.Response, answer []byte) error {
	r := &refusal{status: response.StatusCode}
	if json.Unmarshal(answer, r) != nil && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		r.Message = string(answer)
	}
	// Some gateways quote what they were sent.
	password, _ := c.user.Password()
	_, sent, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	for _, secret := range []string{sent, password} {
		if secret != "" {
			r.Message = strings.ReplaceAll(r.Message, secret, "***")
		}
	}
	return r
}

func timedOut(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout()
}

// mayPass reports whether another attempt is worth its time: the server is busy, a connection broke,
// or another writer was in the way.
func mayPass(err error) bool {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status >= http.StatusInternalServerError ||
			slices.Contains([]int{http.StatusBadRequest, http.StatusRequestTimeout, http.StatusTooManyRequests}, r.status)
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}
