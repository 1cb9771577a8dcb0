package rsakey

import (
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"testing"

	"github.com/youmark/pkcs8"
)

func withParameters(t *testing.T, algorithm asn1.ObjectIdentifier, parameters any) pkix.AlgorithmIdentifier {
	t.Helper()
	der, err := asn1.Marshal(parameters)
	if err != nil {
		t.Fatal(err)
	}
	return pkix.AlgorithmIdentifier{Algorithm: algorithm, Parameters: asn1.RawValue{FullBytes: der}}
}

func TestAKeyThatWouldTakeTooLongToOpenIsRefusedUntried(t *testing.T) {
	salt := make([]byte, 8)
	for name, derivation := range map[string]pkix.AlgorithmIdentifier{
		"2^31 rounds":  withParameters(t, oidPBKDF2, pbkdf2Parameters{salt, 1 << 31}),
		"one too many": withParameters(t, oidPBKDF2, pbkdf2Parameters{salt, maxRounds + 1}),
		"N of 2^24":    withParameters(t, oidScrypt, scryptParameters{salt, 1 << 24, 8, 1}),
		"many passes":  withParameters(t, oidScrypt, scryptParameters{salt, 1 << 14, 8, 1 << 20}),
		"an overflow":  withParameters(t, oidScrypt, scryptParameters{salt, 1 << 32, 1 << 32, 1}),
	} {
		cipher := withParameters(t, pkcs8.AES256CBC.OID(), make([]byte, 16))
		pbes2 := asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 5, 13}
		scheme := withParameters(t, pbes2, []pkix.AlgorithmIdentifier{derivation, cipher})
		der, err := asn1.Marshal(encryptedPKCS8{Scheme: scheme, Data: make([]byte, 1232)})
		if err != nil {
			t.Fatal(err)
		}
		_, err = Private([]byte(pemText("ENCRYPTED PRIVATE KEY", der)), testPassphrase)
		if !errors.Is(err, errCostly) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAKeyWithTheUsualScryptCostOpens(t *testing.T) {
	want := newRSAKey(t, 2048)
	cost := pkcs8.ScryptOpts{SaltSize: 8, CostParameter: 1 << 14, BlockSize: 8, ParallelizationParameter: 1}
	der, err := pkcs8.MarshalPrivateKey(
		want,
		[]byte(testPassphrase),
		&pkcs8.Opts{Cipher: pkcs8.AES256CBC, KDFOpts: cost},
	)
	if err != nil {
		t.Fatal(err)
	}
	got, err := Private(der, testPassphrase)
	if err != nil || !want.Equal(got) {
		t.Errorf("another key, or error %v", err)
	}
}
