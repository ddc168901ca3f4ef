-- The database of the Laravel and Symfony shops. Ann has the odd orders, and Bob the even ones.
CREATE TABLE users (
  id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(100) NOT NULL, email VARCHAR(100) NOT NULL UNIQUE,
  password VARCHAR(100) NOT NULL, remember_token VARCHAR(100)
);
CREATE TABLE products (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(100) NOT NULL, price INT NOT NULL);
CREATE TABLE orders (
  id INT AUTO_INCREMENT PRIMARY KEY, user_id INT NOT NULL, product_id INT NOT NULL, qty INT NOT NULL,
  status VARCHAR(20) NOT NULL
);
CREATE TABLE jobs (
  id BIGINT AUTO_INCREMENT PRIMARY KEY, queue VARCHAR(100) NOT NULL, payload LONGTEXT NOT NULL,
  attempts TINYINT NOT NULL, reserved_at INT, available_at INT NOT NULL, created_at INT NOT NULL
);
CREATE TABLE failed_jobs (
  id BIGINT AUTO_INCREMENT PRIMARY KEY, uuid VARCHAR(100) NOT NULL, connection TEXT NOT NULL,
  queue TEXT NOT NULL, payload LONGTEXT NOT NULL, exception LONGTEXT NOT NULL, failed_at TIMESTAMP
);

-- The passwords are ann-pass and bob-pass.
INSERT INTO users (name, email, password) VALUES
  ('Ann', 'ann@example.test', '$2y$04$akwrpcnB7Gdf1mHbHfSrGOcDzve5KSkkd7iy3zn0sGu2ZNf.F6Rse'),
  ('Bob', 'bob@example.test', '$2y$04$.sZcfdSnVs7.YzFpZj0BcOV0DH17EawoWchTp90h8ehEt8aROh06q');
INSERT INTO products SELECT seq, CONCAT('Product ', seq), 100 * seq + 50 FROM seq_1_to_30;
INSERT INTO orders SELECT seq, 2 - seq % 2, seq, 1 + seq % 3, 'new' FROM seq_1_to_30;
