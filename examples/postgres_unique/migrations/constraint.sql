ALTER TABLE customers ADD CONSTRAINT customers_email_key UNIQUE (customer_email);
