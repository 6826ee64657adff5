package fetch

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// maskedUser stands for a proxy's credentials. The user name goes too, since for some proxies it is the key.
const maskedUser = "***"

// ParseProxy returns a proxy's URL with its scheme and port filled in. Its errors quote nothing, since any part may be a password.
func ParseProxy(raw string) (*url.URL, error) {
	raw = strings.TrimSpace(raw)
	hasScheme := strings.Contains(raw, "://")
	if !hasScheme {
		raw = "http://" + raw
	}
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" || strings.ContainsAny(raw, "?#") {
		return nil, errors.New("it is not of the form scheme://user:password@host:port, with any punctuation in the password escaped")
	}
	defaultPort := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[u.Scheme]
	port, err := strconv.ParseUint(cmp.Or(u.Port(), defaultPort), 10, 16)
	switch {
	case defaultPort == "":
		return nil, errors.New("its scheme is not http, https, socks5 or socks5h")
	case !hasScheme && u.Port() == "":
		return nil, errors.New("it needs a port or a scheme")
	case err != nil || port == 0:
		return nil, errors.New("its port is not from 1 to 65535")
	case u.User.Username() == maskedUser:
		return nil, errors.New("the crawl's proxy has credentials, which are not stored; give the proxy again")
	}
	return &url.URL{Scheme: u.Scheme, User: u.User, Host: net.JoinHostPort(u.Hostname(), strconv.FormatUint(port, 10))}, nil
}

// MaskProxy returns what may be stored of a proxy's URL. If that had credentials, [ParseProxy] refuses the result.
func MaskProxy(raw string) string {
	u, err := ParseProxy(raw)
	switch {
	case err != nil:
		return ""
	case u.User != nil:
		return u.Scheme + "://" + maskedUser + "@" + u.Host
	}
	return u.String()
}
