<?php
namespace App\Entity;

use Doctrine\ORM\Mapping as ORM;

#[ORM\Entity, ORM\Table(name: 'orders')]
class Order
{
    #[ORM\Id, ORM\GeneratedValue, ORM\Column]
    private ?int $id = null;

    #[ORM\ManyToOne(inversedBy: 'orders'), ORM\JoinColumn(name: 'user_id')]
    private Customer $customer;

    #[ORM\ManyToOne]
    private Product $product;

    #[ORM\Column]
    private int $qty;

    #[ORM\Column]
    private string $status;

    public function getId(): ?int { return $this->id; }
    public function getCustomer(): Customer { return $this->customer; }
    public function getProduct(): Product { return $this->product; }
    public function getQty(): int { return $this->qty; }
    public function getStatus(): string { return $this->status; }
    public function setStatus(string $status): void { $this->status = $status; }
}
