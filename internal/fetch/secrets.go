package fetch

import (
	"fmt"
	"net/http"
	"net/url"

	"golang.org/x/net/http/httpguts"
)

// Secrets checks secret headers, and adds the one for the credentials in a URL.
// Its error does not repeat a value.
func Secrets(header http.Header, user *url.Userinfo) (http.Header, error) {
	request := http.Request{Header: http.Header{}}
	for name, values := range header {
		for _, value := range values {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return nil, fmt.Errorf("%q has a name or value that cannot be sent", name)
			}
			request.Header.Add(name, value)
		}
	}
	if user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	return request.Header, nil
}
