package bucket

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go"
)

// No message repeats what a server or a credential process said, nor the endpoint's URL. Any of them can hold a key.

var (
	errNoCredentials = errors.New("found no credentials for S3; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or log in again")
	errChanged       = errors.New("the object was replaced or removed while it was being read; try again")
)

type notFound struct{}

func (notFound) Error() string        { return "no such object or prefix" }
func (notFound) Is(target error) bool { return target == fs.ErrNotExist }

func explainSettings(err error) error {
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return fmt.Errorf("the AWS profile %q is in neither ~/.aws/config nor ~/.aws/credentials; check AWS_PROFILE", missing.Profile)
	}
	return errors.New("the AWS settings cannot be used; check the AWS_ variables, ~/.aws/config and ~/.aws/credentials")
}

func statusOf(err error) int {
	if reply, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		return reply.HTTPStatusCode()
	}
	return 0
}

func explain(err error) error {
	var code string
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		code = refusal.ErrorCode()
	}
	switch code {
	case "NoSuchBucket", "InvalidBucketName":
		return errors.New("no such bucket; check its name, and AWS_ENDPOINT_URL")
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken":
		return fmt.Errorf("the server refused the key (%s); check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE", code)
	case "RequestTimeTooSkewed":
		return errors.New("the server refused the request, because this machine's clock is wrong")
	}
	switch status := statusOf(err); {
	case status == http.StatusMovedPermanently || code == "AuthorizationHeaderMalformed":
		return errors.New("the bucket is in another region; set AWS_REGION")
	case status == http.StatusNotFound:
		return notFound{}
	case status == http.StatusForbidden || status == http.StatusUnauthorized:
		return errors.New("the server refused access; the key needs s3:ListBucket and s3:GetObject")
	case status == http.StatusPreconditionFailed:
		return errChanged
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return fmt.Errorf("the server keeps answering %d %s; try again later", status, http.StatusText(status))
	case status != 0:
		return fmt.Errorf("cannot use the server's answer, %d %s; check that AWS_ENDPOINT_URL names an S3 server", status, http.StatusText(status))
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the server: %v; check AWS_ENDPOINT_URL", failed.Err) //nolint:errorlint // a missing socket is no missing object
	}
	return errors.New("cannot make the request; check the bucket's name, AWS_ENDPOINT_URL (such as https://s3.example.org) and the credentials")
}
