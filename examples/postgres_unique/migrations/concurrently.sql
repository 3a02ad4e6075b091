CREATE UNIQUE INDEX CONCURRENTLY customers_email_key ON customers (customer_email);
ALTER TABLE customers ADD CONSTRAINT customers_email_key UNIQUE USING INDEX customers_email_key;
